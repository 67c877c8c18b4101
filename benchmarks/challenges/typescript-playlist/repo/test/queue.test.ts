import assert from "node:assert/strict";
import { it } from "node:test";
import { Queue } from "../src/queue";

function atSecondSong(): Queue {
  const queue = new Queue(["Dawn", "Noon", "Dusk"].map((title) => ({ title, seconds: 200 })));
  queue.skip();
  return queue;
}

it("counts the time that is left", () => {
  assert.equal(atSecondSong().secondsLeft, 400);
});

it("plays on when a later song is removed", () => {
  const queue = atSecondSong();
  queue.remove(2);
  assert.equal(queue.current?.title, "Noon");
});

it("plays on when an earlier song is removed", () => {
  const queue = atSecondSong();
  queue.remove(0);
  assert.equal(queue.current?.title, "Noon");
});

it("refuses to remove a song that is not there", () => {
  assert.throws(() => atSecondSong().remove(3), RangeError);
});
