// The archive as a map: the best of all islands in each cell, as it was after any generation.
import { extent } from "../parts/chart.js";
import { card, fill, h } from "../parts/dom.js";
import { count, percent, precise } from "../parts/format.js";

const NAMES = { tests: "tests mended (●)", size: "lines changed" };
const [MOST_NAMED, PLAY_FRAMES] = [24, 80];

const label = (bins) => bins.map(([, text]) => text).join(" · ");
const mended = (bins) => label(bins).split("●").length;

/** The bins that occur, in order. */
function ranked(cells, part) {
  const distinct = new Map(cells.map((cell) => [String(part(cell)), part(cell)]));
  const byBins = (a, b) => a.map(([at], axis) => at - b[axis][0]).find(Boolean) ?? 0;
  return [...distinct.values()].sort((a, b) => mended(a) - mended(b) || byBins(a, b));
}

export function archiveCard(feed, open) {
  const [cells, map, note] = [new Map(), h("div.map"), h("small")];
  const slider = h("input", { type: "range", min: 0, max: 0, value: 0, ariaLabel: "Generation" });
  const [play, caption] = [h("button.play", { type: "button" }, "Play"), h("output")];
  let [source, taken, timer, range] = [null, 0, null, [0, 1]];

  function takeNewElites() {
    if (source !== feed.elites) [source, taken] = [feed.elites, (cells.clear(), 0)];
    const known = cells.size;
    for (const elite of source.slice(taken)) {
      const bins = Object.values(elite.cell);
      if (!cells.has(String(bins))) cells.set(String(bins), { bins, history: [], element: h("button.cell") });
      const [{ history }, proposal] = [cells.get(String(bins)), feed.byId.get(elite.candidate)];
      const [last, value] = [history.at(-1), feed.merit(elite)];
      if (!last || (value ?? -Infinity) >= (last.value ?? -Infinity)) {
        history.push({
          value,
          proposal,
          generation: Math.max(proposal?.generation ?? 0, last?.generation ?? 0),
        });
      }
    }
    taken = source.length;
    range = extent([...cells.values()].map((cell) => cell.history.at(-1).value));
    if (cells.size !== known) layOut([...cells.values()]);
  }

  function layOut(all) {
    const [first, ...others] = Object.keys(source[0].cell).map((name) => NAMES[name] ?? name);
    const rows = ranked(all, (cell) => cell.bins.slice(0, 1)).reverse();
    const columns = ranked(all, (cell) => cell.bins.slice(1));
    const [rowAt, columnAt] = [rows, columns].map(
      (each) => new Map(each.map((bins, at) => [String(bins), at])),
    );
    const at = (row, column) => ({ style: { "grid-area": `${row + 1} / ${column + 2}` } });
    for (const cell of all) {
      [cell.row, cell.column] = [
        rowAt.get(String(cell.bins.slice(0, 1))),
        columnAt.get(String(cell.bins.slice(1))),
      ];
      cell.element.style.gridArea = `${cell.row + 1} / ${cell.column + 2}`;
    }
    map.style.gridTemplate = `repeat(${rows.length}, minmax(0, 1fr)) auto / auto repeat(${columns.length}, minmax(0, 1fr))`;
    map.classList.toggle("dense", Math.max(rows.length, columns.length) > MOST_NAMED);
    const focused = map.contains(document.activeElement) && document.activeElement;
    fill(
      map,
      rows.length <= 16 && rows.map((bins, row) => h("span.row", at(row, -1), label(bins))),
      columns.length <= 10 &&
        columns.map((bins, column) => h("span.column", at(rows.length, column), label(bins))),
      all.map((cell) => cell.element),
    );
    if (focused) focused.focus({ preventScroll: true });
    note.textContent = others.length ? `${first} by ${others.join(" · ")}` : first;
  }

  function paint() {
    let filled = 0;
    for (const cell of cells.values()) {
      const now = cell.history.findLast((each) => each.generation <= +slider.value);
      const { element } = cell;
      filled += Boolean(now);
      element.hidden = !now;
      if (!now || cell.painted === (cell.painted = `${cell.history.indexOf(now)} ${range}`)) continue;
      const share =
        now.value == null ? 0 : range[1] > range[0] ? (now.value - range[0]) / (range[1] - range[0]) : 1;
      const value = feed.isScored ? precise(now.value) : percent(now.value);
      element.style.setProperty("--share", `${15 + 85 * Math.max(share, 0)}%`);
      element.title = `${label(cell.bins)}: ${value}, ${now.proposal ? `#${now.proposal.index + 1}` : "the start"}`;
      element.onclick = () => now.proposal && open(now.proposal.index);
      element.tabIndex = now.proposal ? -1 : 0;
    }
    caption.textContent = `Generation ${count(+slider.value)}: ${count(filled)} ${filled === 1 ? "cell" : "cells"}`;
  }

  // The map is one stop for Tab, and the arrow keys go on to the nearest cell that way.
  map.onkeydown = (event) => {
    const way = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const from = [...cells.values()].find((cell) => cell.element === event.target);
    if (!way || !from) return;
    event.preventDefault();
    const along = (cell) => (cell.row - from.row) * way[0] + (cell.column - from.column) * way[1];
    const distance = (cell) =>
      3 * Math.hypot(cell.row - from.row, cell.column - from.column) - 2 * along(cell);
    const ahead = [...cells.values()].filter((cell) => !cell.element.hidden && along(cell) > 0);
    ahead.sort((a, b) => distance(a) - distance(b))[0]?.element.focus();
  };

  function pause() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }

  play.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    play.textContent = "Pause";
    paint();
    const advance = () => {
      slider.value = +slider.value + Math.ceil(slider.max / PLAY_FRAMES);
      paint();
      if (slider.value === slider.max || feed.signal.aborted) pause();
    };
    timer = setInterval(advance, Math.max(60, Math.min(600, 5000 / slider.max)));
  };
  slider.oninput = () => (pause(), paint());

  const element = card([h("h2", "Archive"), note], map, h("div.player", play, slider, caption));
  element.update = () => {
    element.hidden = !feed.elites.length;
    const isAtTheEnd = slider.value === slider.max;
    slider.max = feed.proposals.at(-1)?.generation ?? 0;
    if (isAtTheEnd) slider.value = slider.max;
    takeNewElites();
    paint();
  };
  return element;
}
