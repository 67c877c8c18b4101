import { Advert } from "./advert";
import { Filter, matching } from "./filter";
import { Page, paginate } from "./pages";

export interface Search extends Filter {
  /** Otherwise, and among equal prices, the latest comes first. */
  cheapestFirst?: boolean;
  page?: number;
}

/** A neighbourhood's noticeboard of things for sale. */
export class Board {
  private readonly adverts: Advert[] = [];

  constructor(private readonly pageSize: number) {}

  post(advert: Advert): void {
    this.adverts.unshift(advert);
  }

  search(search: Search = {}): Page<Advert> {
    const found = matching(this.adverts, search);
    const ordered = search.cheapestFirst ? found.sort((a, b) => a.price - b.price) : found;
    return paginate(ordered, search.page ?? 1, this.pageSize);
  }
}
