import assert from "node:assert/strict";
import { it } from "node:test";
import { Board, Search } from "../src/board";

function noticeboard(): Board {
  const board = new Board(2);
  const prices = { "Oak table": 9000, "Jam jars": 0, "Table lamp": 1200, Tricycle: 1500, Piano: 40000 };
  Object.entries(prices).forEach(([title, price]) => board.post({ title, price }));
  return board;
}

function titles(board: Board, search: Search): string[] {
  return board.search(search).items.map((advert) => advert.title);
}

it("finds words in any case", () => {
  assert.deepEqual(titles(noticeboard(), { words: "TABLE" }), ["Table lamp", "Oak table"]);
});

it("finds what is given away", () => {
  assert.deepEqual(titles(noticeboard(), { maxPrice: 0 }), ["Jam jars"]);
});

it("reaches the last result", () => {
  assert.deepEqual(titles(noticeboard(), { page: 3 }), ["Oak table"]);
});

it("shows the latest on the front page", () => {
  const board = noticeboard();
  assert.deepEqual(titles(board, { cheapestFirst: true }), ["Jam jars", "Table lamp"]);
  assert.deepEqual(titles(board, {}), ["Piano", "Tricycle"]);
});
