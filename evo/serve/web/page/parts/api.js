// The server. Its token is in the page's own address.
const token = new URLSearchParams(location.search).get("token") ?? "";
const notice = document.querySelector("#connection");
const LOST = "The server does not answer. Trying again…";

export function address(path, query = {}) {
  const pairs = Object.entries({ ...query, token }).flatMap(([key, values]) =>
    [values].flat().flatMap((value) => (value == null || value === "" ? [] : [[key, value]])),
  );
  return `/api/${path}?${new URLSearchParams(pairs)}`;
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => null);
  notice.textContent = response ? "" : LOST;
  if (!response) throw Object.assign(new Error("The server does not answer."), { isPassing: true });
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new Error(body?.detail ?? `The server answered with status ${response.status}.`);
  return body;
}

export const get = (path, query) => request(address(path, query));

export function post(path, body = {}) {
  const headers = { "content-type": "application/json" };
  return request(address(path), { method: "POST", headers, body: JSON.stringify(body) });
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Calls `look` again and again, while the tab can be seen, until `signal`. A slow answer makes a longer
 * pause. A failure other than a lost connection goes into the element `where`.
 */
export async function keepLooking(signal, where, look, period = 1500) {
  for (let first = true; !signal.aborted; first = false) {
    const began = performance.now();
    try {
      if (first || !document.hidden) await look();
      where.textContent = "";
    } catch (error) {
      if (!error.isPassing) where.textContent = error.message;
    }
    await pause(Math.max(period, Math.min(3 * (performance.now() - began), 5 * period)));
  }
}

/**
 * Shows `take` a run's updates, from the last one that it got. A browser allows few connections to one
 * server, so a hidden tab gives its stream up.
 */
export function follow(run, signal, where, take) {
  let cursor = null;
  let isLive = true;
  const listen = () =>
    new Promise((resolve) => {
      const source = new EventSource(address(`runs/${run}/events`, { candidates: true, cursor }));
      const over = new AbortController();
      const end = () => (source.close(), over.abort(), resolve());
      source.onerror = end;
      source.onmessage = (event) => {
        const update = JSON.parse(event.data);
        notice.textContent = where.textContent = "";
        cursor = update.cursor;
        isLive = !update.run || ["running", "waiting"].includes(update.run.status);
        take(update);
      };
      signal.addEventListener("abort", end, { signal: over.signal });
      document.addEventListener("visibilitychange", () => document.hidden && end(), { signal: over.signal });
    });
  const look = async () => {
    isLive = true;
    await listen();
    if (isLive && !signal.aborted) await get(`runs/${run}`); // A stream cannot say why it broke off.
  };
  keepLooking(signal, where, look, 600);
}
