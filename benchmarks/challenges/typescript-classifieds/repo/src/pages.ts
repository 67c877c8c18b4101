export interface Page<T> {
  items: T[];
  number: number;
  of: number;
}

/** One page, counted from 1. There is always a first page, and a number out of range gives the nearest one. */
export function paginate<T>(items: T[], wanted: number, size: number): Page<T> {
  const of = Math.max(Math.floor(items.length / size), 1);
  const number = Math.min(Math.max(wanted, 1), of);
  return { items: items.slice((number - 1) * size, number * size), number, of };
}
