import assert from "node:assert/strict";
import { test } from "node:test";
import { Accounts } from "../src/accounts";
import { isValidEmail, validateSignup } from "../src/validation";

for (const address of ["x@y.z", "O'Neil_7@Mail-1.Example.NET", "a@b.c.d.example"]) {
  test(`accepts ${JSON.stringify(address)}`, () => assert.equal(isValidEmail(address), true));
}

for (const address of ["", "bo@", "bo@@a.example", "bo@.example", "bo@a..example", "bo@a_b.example", "b\to@a.example", "bo@a.example "]) {
  test(`refuses ${JSON.stringify(address)}`, () => assert.equal(isValidEmail(address), false));
}

test("problems come in the order of the form", () => {
  const problems = validateSignup({ name: "", email: "bo@nowhere", password: "" });
  assert.deepEqual(problems.map((problem) => problem.field), ["name", "email", "password"]);
});

test("an invalid address opens no account", () => {
  const accounts = new Accounts();
  accounts.register({ name: "Bo", email: "bo at example.com", password: "long enough to pass" });
  assert.equal(accounts.size, 0);
});
