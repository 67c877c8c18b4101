// A reporter for node's test runner, which appends signed records for evo.
import { createHmac } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folder = process.env.EVO_CHANNEL;
const order = folder && JSON.parse(readFileSync(join(folder, "order.json"), "utf8"));
delete process.env.EVO_CHANNEL;

function send(kind, fields) {
  const body = JSON.stringify({ kind, ...fields });
  const signature = createHmac("sha256", order.key).update(body).digest("hex");
  appendFileSync(join(folder, "records"), `${signature} ${body}\n`);
}

function describe(error) {
  const cause = error?.cause ?? error;
  return String(cause?.stack ?? cause?.message ?? cause);
}

// Events of one file come in the order in which its tests are written, whatever order they ran in.
class TestFile {
  names = [];
  used = new Map();
  stderr = "";
  reported = false;

  constructor(path) {
    this.path = path;
  }

  start({ nesting, name }) {
    this.names.length = nesting;
    const key = JSON.stringify([...this.names, name]);
    const count = (this.used.get(key) ?? 0) + 1;
    this.used.set(key, count);
    this.names.push(count > 1 ? `${name} #${count}` : name);
  }

  finish(passed, { nesting, name, skip, todo, details }) {
    const file = relative(order.root, this.path);
    const seconds = details.duration_ms / 1000;
    if (nesting === 0 && resolve(name) === this.path) {
      const kind = passed ? "passed" : this.reported ? "failed" : "unbuilt";
      return send(kind, { id: file, stack: this.stderr || describe(details.error) });
    }
    this.reported = true;
    const id = `${file}::${this.names.slice(0, nesting + 1).join(" > ")}`;
    const fromParts = passed || details.error?.failureType === "subtestsFailed";
    if (details.type === "suite" && fromParts) return;
    if (skip || todo) return send("skipped", { id });
    send(passed ? "passed" : "failed", { id, seconds, stack: passed ? "" : describe(details.error) });
  }
}

export default async function* report(events) {
  const files = new Map();
  if (order) send("start");
  for await (const { type, data } of events) {
    if (!order || !data?.file) continue;
    const path = data.file.startsWith("file:") ? fileURLToPath(data.file) : resolve(data.file);
    if (!files.has(path)) files.set(path, new TestFile(path));
    const file = files.get(path);
    if (type === "test:start") file.start(data);
    else if (type === "test:stderr") file.stderr = (file.stderr + data.message).slice(-20000);
    else if (type === "test:pass" || type === "test:fail") file.finish(type === "test:pass", data);
  }
  if (order) send("end");
}
