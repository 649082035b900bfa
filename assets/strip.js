// Draws the strip's plotly figure in place: Streamlit's own chart is rebuilt at every change.
// Bars are a few long paths, since plotly takes half a second to draw 2,000 bars as bars.

const MOST_SEPARATE_BARS = 260;
const NARROW = 560; // pixels
const UNDER = { type: "path", layer: "below", line: { width: 0 } };

function regionShapes(sizes, regions) {
  let start = 0.5;
  return regions.map(({ name, tint }, place) => ({
    ...UNDER,
    ...{ type: "rect", x0: start, x1: (start += sizes[place]), y0: 0, y1: 1, yref: "paper", fillcolor: tint },
    visible: sizes[place] > 0,
    label: { text: `<b>${name}</b>`, textposition: `top ${["left", "center", "right"][place]}`, yanchor: "bottom", padding: 0 },
  }));
}

function barShapes({ edges, blocks, tall }, floor, width, { colours, heights, palette }, lit) {
  const faded = (place) => lit.size > 0 && !lit.has(edges[place]);
  const gap = edges.length <= MOST_SEPARATE_BARS ? 0.06 : 0;
  const paths = new Map(palette.flatMap((colour) => [[colour + false, ""], [colour + true, ""]]));
  for (const [start, end] of stretches(edges.length, (place) => (gap || tall ? place : `${blocks[place]}${faded(place)}`))) {
    const [left, right] = [0.5 + start * width + gap, 0.5 + end * width - gap];
    const key = colours[blocks[start]] + faded(start);
    paths.set(key, `${paths.get(key)}M${left},${floor}V${(floor + (tall?.[start] ?? heights[blocks[start]])).toFixed(3)}H${right}V${floor}Z`);
  }
  // Each colour keeps its place in the list, so that plotly redraws only the paths that differ.
  return palette.flatMap((colour) =>
    [false, true].slice(0, lit.size ? 2 : 1).map((isFaded) => {
      const path = paths.get(colour + isFaded);
      return { ...UNDER, path: path || "M0,0", fillcolor: colour, opacity: isFaded ? 0.3 : 1 };
    }),
  );
}

function baseShape({ stored }, floor, width, colour) {
  const path = stretches(stored.length, (place) => stored[place])
    .filter(([start]) => stored[start])
    .map(([start, end]) => `M${0.5 + start * width},${floor - 0.11}H${0.5 + end * width}`);
  return { type: "path", name: "base", path: path.join("") || "M0,0", line: { color: colour, width: 5 } };
}

function figure(data, preview) {
  const lit = new Set(data.lit);
  const rows = preview ? data.rows.map(atSliders) : data.rows;
  const { regions } = rows.find((row, place) => row !== data.rows[place]) ?? rows[0];
  const width = (regions[0] + regions[1] + regions[2]) / rows[0].edges.length;
  const shapes = rows.flatMap((row, place) => [
    ...barShapes(row, -1 - place, width, data, lit),
    baseShape(row, -1 - place, width, data.base_colour),
  ]);
  const litPlaces = ({ edges }) => edges.flatMap((edge, place) => (lit.has(edge) ? [place + 1] : []));
  const marks = data.marks.map((trace, place) =>
    lit.size && rows[place] !== data.rows[place] ? { ...trace, x: litPlaces(rows[place]) } : trace,
  );
  return { rows, traces: [...data.traces, ...marks], shapes: [...regionShapes(regions, data.regions), ...shapes] };
}

// The tooltip and a click both ask this, so that they cannot name different sentences.
function barAt(plot, { clientX, clientY }) {
  const area = plot.querySelector(".nsewdrag")?.getBoundingClientRect();
  if (!area || !plot.rows) return null;
  const [low, high] = plot.layout.yaxis.range;
  const across = (Math.floor(clientX) + 0.5 - area.left) / area.width;
  const row = Math.floor(-0.15 - high + ((Math.floor(clientY) - area.top) / area.height) * (high - low));
  const edges = plot.rows[row]?.edges;
  const edge = edges?.[Math.floor(across * edges.length)];
  return edge === undefined ? null : { row, edge };
}

function followPointer(plot, data, pick) {
  const tip = (plot.tip ??= plot.appendChild(element("div", "hovertext")));
  tip.hidden = true;
  plot.onmouseleave = () => (tip.hidden = true);
  plot.onmousemove = (event) => {
    const bar = barAt(plot, event);
    if ((tip.hidden = !bar)) return;
    const { edges, texts } = data.rows[bar.row];
    tip.textContent = texts[edges.indexOf(bar.edge)];
    const { left, top, width } = plot.getBoundingClientRect();
    tip.style.left = `${Math.max(0, Math.min(event.clientX - left - tip.offsetWidth / 2, width - tip.offsetWidth))}px`;
    tip.style.top = `${event.clientY - top - tip.offsetHeight - 14}px`;
  };
  plot.onclick = (event) => {
    const bar = barAt(plot, event);
    if (bar) pick(bar.edge);
  };
}

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = decoded(bytes);
  let plot = parentElement.querySelector(".gi-strip");
  if (!plot) {
    plot = parentElement.appendChild(element("div", "gi-strip"));
    plot.setAttribute("role", "figure");
    const resizing = new ResizeObserver(() => plot.offsetWidth !== plot.layout?.width && plot.draw());
    resizing.observe(plot);
    plot.observers = [resizing, watchSliders(() => plot.draw(true))];
  }
  plot.setAttribute("aria-label", data.alt);
  plot.style.minHeight = `${data.layout.height}px`;
  plot.draw = async (preview) => {
    await library(data.library);
    const [width, { color, fontFamily }] = [plot.offsetWidth, getComputedStyle(plot)];
    if (!width) return;
    const { rows, traces, shapes } = figure(data, preview);
    const layout = { ...data.layout, shapes, width, font: { color, family: fontFamily, size: width < NARROW ? 11 : 13 } };
    // There the legend's entries stand under each other, and it starts at the left edge.
    if (width < NARROW) {
      const more = 20 * traces.filter(({ x, showlegend }) => x.length && showlegend !== false).length - 20;
      layout.height += more;
      layout.margin = { ...layout.margin, l: 0.85 * layout.margin.l, b: layout.margin.b + more };
      layout.legend = { ...layout.legend, x: -layout.margin.l / (width - layout.margin.l - layout.margin.r), orientation: "v" };
    }
    plot.style.height = `${layout.height}px`;
    Plotly.react(plot, traces, layout, { displayModeBar: false, showTips: false, doubleClick: false });
    plot.rows = rows;
  };
  followPointer(plot, data, (number) => setTriggerValue("picked", { kind: "edge", number }));
  plot.draw();
  return () => {
    plot.observers.forEach((observer) => observer.disconnect());
    window.Plotly?.purge(plot);
    plot.remove();
  };
}
