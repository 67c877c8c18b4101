export interface Advert {
  title: string;
  /** In cents. Things that are given away cost 0. */
  price: number;
}
