import { Advert } from "./advert";

export interface Filter {
  /** Each word must occur in the title, in any letter case. */
  words?: string;
  /** The highest price, which is included. */
  maxPrice?: number;
}

export function matching(adverts: Advert[], { words, maxPrice }: Filter): Advert[] {
  let found = adverts;
  if (words) {
    const wanted = words.toLowerCase().split(/\s+/);
    found = found.filter((advert) => wanted.every((word) => advert.title.toLowerCase().includes(word)));
  }
  if (maxPrice) {
    found = found.filter((advert) => advert.price <= maxPrice);
  }
  return found;
}
