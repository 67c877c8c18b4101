import assert from "node:assert/strict";
import { it } from "node:test";
import { Queue } from "../src/queue";

const [dawn, noon, dusk] = ["Dawn", "Noon", "Dusk"].map((title) => ({ title, seconds: 100 }));

it("moves on when the current song is removed", () => {
  const queue = new Queue([dawn, noon, dusk]);
  queue.skip();
  queue.remove(1);
  assert.equal(queue.current, dusk);
});

it("keeps its place when a song is queued twice", () => {
  const queue = new Queue([dawn, noon, dawn, dusk]);
  queue.skip();
  queue.skip();
  queue.remove(1);
  assert.deepEqual([queue.current, queue.secondsLeft], [dawn, 200]);
});

it("plays a song that is added after the queue ran out and was tidied", () => {
  const queue = new Queue([dawn]);
  queue.skip();
  queue.remove(0);
  queue.add(dusk);
  assert.equal(queue.current, dusk);
});
