import { toCsv } from "./csv";

export interface Contact {
  name: string;
  phone?: string;
  /** As it goes on an envelope. */
  address?: string;
}

/** The address book for a spreadsheet, in order of name. */
export function exportContacts(contacts: Contact[]): string {
  const rows = [...contacts]
    .sort((a, b) => a.name.localeCompare(b.name, "en"))
    .map(({ name, phone = "", address = "" }) => [name, phone, address]);
  return toCsv([["Name", "Phone", "Address"], ...rows]);
}
