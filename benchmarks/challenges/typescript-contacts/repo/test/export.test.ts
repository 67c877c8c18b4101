import assert from "node:assert/strict";
import { it } from "node:test";
import { exportContacts } from "../src/contacts";

const HEADER = "Name,Phone,Address\r\n";

it("exports in order of name", () => {
  const csv = exportContacts([{ name: "Yusuf", phone: "555 0134" }, { name: "bakery" }]);
  assert.equal(csv, HEADER + "bakery,,\r\nYusuf,555 0134,\r\n");
});

it("keeps a name in one cell", () => {
  const csv = exportContacts([{ name: "Patel, Dr Anita", phone: "555 0199" }]);
  assert.equal(csv, HEADER + '"Patel, Dr Anita",555 0199,\r\n');
});

it("keeps an address in one cell", () => {
  const csv = exportContacts([{ name: "Gran", address: "4 Mill Lane, Easton" }]);
  assert.equal(csv, HEADER + 'Gran,,"4 Mill Lane, Easton"\r\n');
});
