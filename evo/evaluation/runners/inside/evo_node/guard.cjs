// Loaded into each test file's process, ahead of the code under test.
if (process.env.NODE_TEST_CONTEXT && process.env.EVO_NODE_OPTIONS !== undefined) {
  // Programs that the tests start run as they would without evo.
  process.env.NODE_OPTIONS = process.env.EVO_NODE_OPTIONS;
  delete process.env.EVO_NODE_OPTIONS;
  delete process.env.EVO_CHANNEL;

  const assert = require("node:assert");
  for (const owner of [assert, assert.strict]) {
    for (const name of Object.keys(owner)) {
      if (Object.getOwnPropertyDescriptor(owner, name).writable) {
        Object.defineProperty(owner, name, { writable: false, configurable: false });
      }
    }
  }

  // node counts a file that exits with 0 as passed, even if none of its tests has run.
  const { exit } = process;
  const { writeSync } = require("node:fs");
  process.exit = function guardedExit(code) {
    const error = new Error("The code under test ended the process.");
    Error.captureStackTrace(error, guardedExit);
    const caller = error.stack.split("\n")[1] ?? "";
    if (caller.includes("node:internal/test_runner") || caller.includes(process.argv[1])) return exit(code);
    writeSync(2, `${error.stack}\n`);
    process.removeAllListeners("exit");
    exit(1);
  };
}
