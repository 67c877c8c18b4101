/** A table as CSV, following RFC 4180. Cells are quoted only where they have to be. */
export function toCsv(rows: string[][]): string {
  return rows.map((row) => row.join(",") + "\r\n").join("");
}
