import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Accounts } from "../src/accounts";
import { isValidEmail, validateSignup } from "../src/validation";

const form = { name: "Ada", email: "ada@example.com", password: "correct horse" };

describe("isValidEmail", () => {
  it("accepts ordinary addresses", () => {
    assert.equal(isValidEmail("ada@example.com"), true);
    assert.equal(isValidEmail("ada.l+news@mail.example.org"), true);
  });

  it("needs something on both sides of one @", () => {
    assert.equal(isValidEmail("example.com"), false);
    assert.equal(isValidEmail("@example.com"), false);
    assert.equal(isValidEmail("ada@home@example.com"), false);
  });

  it("needs two labels in the domain", () => {
    assert.equal(isValidEmail("ada@example"), false);
    assert.equal(isValidEmail("ada@example."), false);
  });

  it("refuses white space", () => {
    assert.equal(isValidEmail("ada l@example.com"), false);
  });
});

describe("validateSignup", () => {
  it("accepts a complete form", () => {
    assert.deepEqual(validateSignup(form), []);
  });

  it("reports a blank name and a short password", () => {
    const problems = validateSignup({ ...form, name: " ", password: "short" });
    assert.deepEqual(problems.map((problem) => problem.field), ["name", "password"]);
  });

  it("reports an invalid address", () => {
    assert.deepEqual(validateSignup({ ...form, email: "ada" }), [
      { field: "email", message: "is not a valid address" },
    ]);
  });
});

describe("Accounts", () => {
  it("registers an address once", () => {
    const accounts = new Accounts();
    accounts.register(form);
    assert.equal(accounts.register({ ...form, email: "ADA@example.com" }).length, 1);
    assert.equal(accounts.size, 1);
  });
});
