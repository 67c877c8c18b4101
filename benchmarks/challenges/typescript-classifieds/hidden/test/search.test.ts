import assert from "node:assert/strict";
import { it } from "node:test";
import { Board } from "../src/board";
import { paginate } from "../src/pages";

it("has just enough pages", () => {
  const counts = [0, 1, 3, 4, 6, 7].map((length) => paginate(Array(length).fill("x"), 1, 3).of);
  assert.deepEqual(counts, [1, 1, 1, 2, 2, 3]);
});

it("gives the last page for a number past the end", () => {
  assert.deepEqual(paginate([1, 2, 3, 4], 9, 3), { items: [4], number: 2, of: 2 });
});

it("keeps the latest first through any searches", () => {
  const board = new Board(10);
  const [sofa, rug, fern] = [0, 0, 300].map((price, index) => ({ title: `Lot ${index}`, price }));
  [sofa, rug, fern].forEach((advert) => board.post(advert));
  assert.deepEqual(board.search({ cheapestFirst: true }).items, [rug, sofa, fern]);
  assert.deepEqual(board.search({ words: "lot", maxPrice: 0 }).items, [rug, sofa]);
  assert.deepEqual(board.search({ maxPrice: 300 }).items, [fern, rug, sofa]);
});
