import assert from "node:assert/strict";
import { it } from "node:test";
import { hadFrost, meanTemperature, strongestWind } from "../src/day";
import { display } from "../src/display";

const morning = { celsius: -2, wind: { steady: 7.6 } };
const noon = { celsius: 9, wind: { steady: 14 } };
const dropout = { celsius: null, wind: { steady: 3 } };

it("sums up a day", () => {
  assert.equal(meanTemperature([morning, dropout, noon]), 3.5);
  assert.equal(hadFrost([morning, noon]), true);
  assert.equal(strongestWind([morning, noon]), 14);
});

it("displays a reading", () => {
  assert.equal(display(morning), "-2.0 C, wind 8 km/h");
});

it("displays a dropout", () => {
  assert.equal(display(dropout), "-- C, wind 3 km/h");
});
