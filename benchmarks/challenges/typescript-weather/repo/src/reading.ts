/** What the station in the garden sends every ten minutes. */
export interface Reading {
  celsius: number | null;
  /** In km/h. `gust` is sent only if it is above the steady speed. */
  wind: { steady: number; gust?: number };
}
