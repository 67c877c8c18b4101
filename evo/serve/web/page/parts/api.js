// The server. Its token is in the page's own address.
import { isLive } from "./format.js";

const token = new URLSearchParams(location.search).get("token") ?? "";
const notice = document.querySelector("#connection");
const LOST = "The server does not answer. Trying again…";
const PERIOD = 1500;

/** `status` is null if the connection was lost, which may pass. */
class Failure extends Error {
  constructor(message, status = null) {
    super(message);
    this.status = status;
    this.isPassing = status == null;
  }
}

/** A value of `query` may be a list. Empty ones are left out. */
export function address(path, query = {}) {
  const search = new URLSearchParams();
  for (const [key, values] of Object.entries({ ...query, token })) {
    for (const value of [values].flat()) if (value != null && value !== "") search.append(key, value);
  }
  return `/api/${path}?${search}`;
}

async function request(url, options) {
  let response, text;
  try {
    response = await fetch(url, options);
    text = await response.text();
  } catch {
    notice.textContent = LOST;
    throw new Failure("The server does not answer.");
  }
  notice.textContent = "";
  const body = text && response.headers.get("content-type") === "application/json" ? JSON.parse(text) : null;
  if (response.ok) return body;
  throw new Failure(body?.detail ?? `The server answered with status ${response.status}.`, response.status);
}

export const get = (path, query) => request(address(path, query));

export function post(path, body = {}) {
  const headers = { "content-type": "application/json" };
  return request(address(path), { method: "POST", headers, body: JSON.stringify(body) });
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** As `get`, but it waits for a lost connection to come back, until `signal`. */
export async function getPatiently(signal, path, query) {
  while (true) {
    try {
      return await get(path, query);
    } catch (error) {
      if (!error.isPassing || signal.aborted) throw error;
      await pause(PERIOD);
    }
  }
}

/**
 * Calls `look` again and again, while the tab can be seen, until `signal`. A slow answer makes a longer
 * pause. A failure other than a lost connection goes into the element `where`.
 */
export async function keepLooking(signal, where, look, period = PERIOD) {
  for (let first = true; !signal.aborted; first = false) {
    const began = performance.now();
    try {
      if (first || !document.hidden) {
        await look();
        where.textContent = "";
      }
    } catch (error) {
      if (!error.isPassing) where.textContent = error.message;
    }
    await pause(Math.max(period, Math.min(5 * (performance.now() - began), 20 * period)));
  }
}

/** Until the stream ends. A browser allows few connections to one server, so a hidden tab gives its own up. */
function listen(url, signal, take) {
  return new Promise((resolve) => {
    const source = new EventSource(url);
    const over = new AbortController();
    const end = () => {
      source.close();
      over.abort();
      resolve();
    };
    source.onerror = end;
    source.onmessage = (event) => take(JSON.parse(event.data));
    signal.addEventListener("abort", end, { signal: over.signal });
    document.addEventListener("visibilitychange", () => document.hidden && end(), { signal: over.signal });
  });
}

/**
 * Shows `take` a run's updates, each time from the last one that it got, and `fail` why there are none. A run
 * at rest is looked at too, since anybody may resume it.
 */
export async function follow(run, signal, take, fail) {
  let cursor = null;
  for (let first = true; !signal.aborted; first = false) {
    let isAtRest = false;
    if (first || !document.hidden) {
      await listen(address(`runs/${run}/events`, { candidates: true, cursor }), signal, (update) => {
        notice.textContent = "";
        cursor = update.cursor;
        isAtRest = update.run != null && !isLive(update.run);
        take(update);
      });
      // A stream cannot say why it broke off.
      if (!isAtRest && !signal.aborted) await get(`runs/${run}`).catch(fail);
    }
    await pause(document.hidden ? PERIOD / 5 : 1000);
  }
}
