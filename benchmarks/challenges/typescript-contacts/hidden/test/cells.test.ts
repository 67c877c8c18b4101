import assert from "node:assert/strict";
import { it } from "node:test";
import { Contact, exportContacts } from "../src/contacts";

const row = (contact: Contact) => exportContacts([contact]).replace("Name,Phone,Address\r\n", "");

it("keeps an address of several lines in one cell", () => {
  assert.equal(row({ name: "Gran", address: "4 Mill Lane\nEaston" }), 'Gran,,"4 Mill Lane\nEaston"\r\n');
});

it("keeps quotation marks", () => {
  assert.equal(row({ name: 'Robert "Bob" Lee' }), '"Robert ""Bob"" Lee",,\r\n');
});

it("keeps two phone numbers in one cell", () => {
  assert.equal(row({ name: "O'Neil", phone: "555 0101, 555 0102" }), 'O\'Neil,"555 0101, 555 0102",\r\n');
});
