import assert from "node:assert/strict";
import { it } from "node:test";
import { hadFrost, meanTemperature, strongestWind } from "../src/day";
import { display } from "../src/display";

const at = (celsius: number | null) => ({ celsius, wind: { steady: 10, gust: 31 } });

it("does not take a dropout for frost", () => {
  assert.equal(hadFrost([at(15), at(null)]), false);
});

it("does not take zero for a dropout", () => {
  assert.equal(hadFrost([at(0)]), true);
  assert.equal(meanTemperature([at(0), at(null), at(4)]), 2);
  assert.equal(display(at(0)), "0.0 C, wind 10 km/h");
});

it("has no mean for a day of dropouts", () => {
  assert.equal(meanTemperature([at(null), at(null)]), null);
});

it("counts gusts, also during a dropout", () => {
  assert.equal(strongestWind([at(null), { celsius: 5, wind: { steady: 20 } }]), 31);
});
