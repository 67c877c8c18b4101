// The archive as a map: the best of all islands in each cell, as it was after any generation.
import { extent } from "../parts/chart.js";
import { card, fill, h } from "../parts/dom.js";
import { count, percent, precise } from "../parts/format.js";

const NAMES = { tests: "tests mended (●)", size: "lines changed" };
const MOST_SPACED = 24;
const PLAY_FRAMES = 80;
const WAYS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const label = (bins) => bins.map(([, text]) => text).join(" · ");
const mended = (bins) => label(bins).split("●").length;

/** The bins that occur, in order. */
function ranked(cells, part) {
  const distinct = new Map(cells.map((cell) => [String(part(cell)), part(cell)]));
  const byBins = (a, b) => a.map(([at], axis) => at - b[axis][0]).find(Boolean) ?? 0;
  return [...distinct.values()].sort((a, b) => mended(a) - mended(b) || byBins(a, b));
}

/** Gives `cell` a new step in its history, unless another island had better there. */
function remember(cell, value, proposal) {
  const last = cell.history.at(-1);
  if (last && (value ?? -Infinity) < (last.value ?? -Infinity)) return;
  const generation = Math.max(proposal?.generation ?? 0, last?.generation ?? 0);
  cell.history.push({ value, proposal, generation });
}

function shareOf(value, [low, high]) {
  if (value == null) return 0;
  return high > low ? Math.max((value - low) / (high - low), 0) : 1;
}

export function archiveCard(feed, open) {
  const map = h("div.map");
  const note = h("small");
  const slider = h("input", { type: "range", min: 0, max: 0, value: 0, ariaLabel: "Generation" });
  const play = h("button.play", { type: "button" }, "Play");
  const caption = h("output");
  const cells = new Map(); // By their bins: { bins, history, element, row, column, painted }.
  let source = null; // The feed's elites, of which so many are `taken`.
  let taken = 0;
  let range = [0, 1];
  let timer = null;

  function takeNewElites() {
    if (source !== feed.elites) {
      source = feed.elites;
      taken = 0;
      cells.clear();
    }
    const known = cells.size;
    for (const elite of source.slice(taken)) {
      const bins = Object.values(elite.cell);
      if (!cells.has(String(bins))) cells.set(String(bins), { bins, history: [], element: h("button.cell") });
      remember(cells.get(String(bins)), feed.merit(elite), feed.byId.get(elite.candidate));
    }
    taken = source.length;
    range = extent([...cells.values()].map((cell) => cell.history.at(-1).value));
    if (cells.size !== known) layOut([...cells.values()]);
  }

  /** The first measure makes the rows, and the others together the columns. */
  function layOut(all) {
    const [first, ...others] = Object.keys(source[0].cell).map((name) => NAMES[name] ?? name);
    const rowBins = (cell) => cell.bins.slice(0, 1);
    const columnBins = (cell) => cell.bins.slice(1);
    const rows = ranked(all, rowBins).reverse();
    const columns = ranked(all, columnBins);
    const rowAt = new Map(rows.map((bins, at) => [String(bins), at]));
    const columnAt = new Map(columns.map((bins, at) => [String(bins), at]));
    const at = (row, column) => ({ style: { "grid-area": `${row + 1} / ${column + 2}` } });
    for (const cell of all) {
      cell.row = rowAt.get(String(rowBins(cell)));
      cell.column = columnAt.get(String(columnBins(cell)));
      cell.element.style.gridArea = `${cell.row + 1} / ${cell.column + 2}`;
    }
    map.style.setProperty("--rows", rows.length);
    map.style.setProperty("--columns", columns.length);
    map.classList.toggle("dense", Math.max(rows.length, columns.length) > MOST_SPACED);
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

  function paintCell({ bins, element }, { value, proposal }) {
    const whose = proposal ? `#${proposal.index + 1}` : "the start";
    element.style.setProperty("--share", `${15 + 85 * shareOf(value, range)}%`);
    element.title = `${label(bins)}: ${feed.isScored ? precise(value) : percent(value)}, ${whose}`;
    element.onclick = () => proposal && open(proposal.index);
  }

  function paint() {
    const generation = +slider.value;
    let filled = 0;
    for (const cell of cells.values()) {
      const step = cell.history.findLastIndex((each) => each.generation <= generation);
      const looks = `${step} ${range}`;
      if (step >= 0) filled += 1;
      if (looks === cell.painted) continue;
      cell.painted = looks;
      cell.element.hidden = step < 0;
      cell.element.tabIndex = cell === cells.values().next().value ? 0 : -1;
      if (step >= 0) paintCell(cell, cell.history[step]);
    }
    caption.textContent = `Generation ${count(+slider.value)}: ${count(filled)} ${filled === 1 ? "cell" : "cells"}`;
  }

  // The map is one stop for Tab, and the arrow keys go on to the nearest cell that way.
  map.onkeydown = (event) => {
    const way = WAYS[event.key];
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
    clearInterval(timer);
    timer = null;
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
  slider.oninput = () => {
    pause();
    paint();
  };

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
