// Axes on a canvas, which draws 20,000 points in a few milliseconds.
import { h } from "./dom.js";

const MARGIN = { left: 52, right: 14, top: 10, bottom: 38 };

export function extent(values) {
  let low = Infinity;
  let high = -Infinity;
  for (const value of values) {
    if (value == null) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low > high ? [0, 1] : [low, high];
}

function ticks([low, high], most, whole) {
  const rough = Math.max((high - low) / most, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}

/** From values in a range to pixels. */
function scale([low, high], from, to) {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

/** What a chart's `paint` draws with. An axis is { range, format, name?, whole?, most? }. */
class Pen {
  constructor(canvas) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.style = getComputedStyle(canvas);
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11px ${this.style.fontFamily}`;
    this.context.lineJoin = "round";
    this.spots = [];
  }

  use(colour, alpha = 1, width = 1) {
    const value = this.style.getPropertyValue(`--${colour}`);
    Object.assign(this.context, {
      strokeStyle: value,
      fillStyle: value,
      globalAlpha: alpha,
      lineWidth: width,
    });
    this.context.beginPath();
    return this.context;
  }

  label(text, x, y, textAlign) {
    Object.assign(this.use("quiet"), { textAlign, textBaseline: "middle" }).fillText(text, x, y);
  }

  /** `gutter` keeps so many pixels free above the x axis. */
  axes(x, y, gutter = 0) {
    const right = this.width - MARGIN.right;
    const bottom = this.height - MARGIN.bottom;
    const across = [x.range[0], x.range[1] > x.range[0] ? x.range[1] : x.range[0] + 1];
    const room = 0.06 * (y.range[1] - y.range[0] || Math.abs(y.range[0]) || 1);
    const up = [y.range[0] === 0 ? 0 : y.range[0] - room, y.range[1] + room];
    const marks = ticks(up, 5, y.whole).filter((each) => each <= (y.most ?? Infinity) + 1e-9);
    const left = Math.max(
      MARGIN.left,
      ...marks.map((each) => this.context.measureText(y.format(each)).width + 12),
    );
    this.x = scale(across, left + 6, right);
    this.y = scale(up, bottom - gutter, MARGIN.top);
    this.left = left;
    this.floor = bottom - gutter / 2 + 3; // In the gutter, in pixels.
    this.lowest = up[0];
    for (const mark of marks) {
      this.use("line").fillRect(left, Math.round(this.y(mark)), right - left, 1);
      this.label(y.format(mark), left - 8, this.y(mark), "right");
    }
    for (const mark of ticks(across, this.width / 90, x.whole)) {
      this.label(x.format(mark), this.x(mark), bottom + 13, "center");
    }
    this.label(x.name, (left + right) / 2, bottom + 30, "center");
  }

  path(points, steps) {
    return points.flatMap(([x, y], at) => {
      const corner = steps && at ? [[this.x(x), this.y(points[at - 1][1])]] : [];
      return [...corner, [this.x(x), this.y(y)]];
    });
  }

  line(points, colour, { steps = false, dashes = [] } = {}) {
    const context = this.use(colour, 1, 2);
    context.setLineDash(dashes);
    for (const [x, y] of this.path(points, steps)) context.lineTo(x, y);
    context.stroke();
    context.setLineDash([]);
    if (points.length) this.dot(...this.path(points.slice(-1))[0], 3, colour);
  }

  band(lows, highs, colour, { steps = false } = {}) {
    const context = this.use(colour, 0.1);
    for (const [x, y] of [...this.path(highs, steps), ...this.path(lows, steps).reverse()])
      context.lineTo(x, y);
    context.fill();
  }

  dot(x, y, radius, colour) {
    const context = this.use(colour);
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }

  /** A place that the pointer can ask about. */
  spot(x, y, describe, open) {
    this.spots.push({ x, y, describe, open });
  }
}

/** An element with `redraw()`. */
export function chart(label, signal, paint) {
  const canvas = h("canvas", { role: "img", ariaLabel: label });
  const tip = h("div.tip", { hidden: true });
  const element = h("div.chart", canvas, tip);
  let spots = [];
  element.redraw = () => {
    if (!canvas.clientWidth) return;
    const pen = new Pen(canvas);
    paint(pen);
    spots = pen.spots;
  };
  const nearest = (event) => {
    let best = null;
    let least = 24;
    for (const spot of spots) {
      const distance = Math.hypot(spot.x - event.offsetX, spot.y - event.offsetY);
      if (distance > least) continue;
      best = spot;
      least = distance;
    }
    return best;
  };
  canvas.onpointermove = (event) => {
    const spot = nearest(event);
    tip.hidden = !spot;
    canvas.classList.toggle("opens", Boolean(spot?.open));
    if (!spot) return;
    tip.textContent = spot.describe();
    const left = Math.max(0, Math.min(spot.x - tip.offsetWidth / 2, canvas.clientWidth - tip.offsetWidth));
    tip.style.translate = `${left}px ${spot.y - 36}px`;
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onclick = (event) => nearest(event)?.open?.();
  const observer = new ResizeObserver(element.redraw);
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  addEventListener("theme", element.redraw, { signal });
  return element;
}
