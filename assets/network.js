// Draws the nodes and edges with vis-network.
// Names reach the page only as canvas labels and through textContent or innerText.

const views = new WeakMap();
const MARGIN = 20;
const STRETCH = 1.7;
const FADED = 0.28;
const MOST_LABELS = 30;
const MOST_COVERED = 0.17; // of the drawing, by nodes; with more, the edges are hidden

function createView(parent) {
  const frame = parent.appendChild(element("div", "frame"));
  const canvas = frame.appendChild(element("div", "canvas"));
  const types = frame.appendChild(element("div", "types"));
  const legend = frame.appendChild(element("div", "legend"));
  const fit = frame.appendChild(element("button", "fit", "Show all"));
  fit.hidden = true;
  legend.title = "Drag to pan. Pinch, or hold Ctrl and scroll, to zoom.";
  const view = { frame, canvas, types, legend, fit };
  addFinder(view);
  // Drawing resizes the canvas, which an observer may not do from its own callback.
  view.resizing = new ResizeObserver(() => requestAnimationFrame(() => draw(view)));
  view.resizing.observe(canvas);
  return view;
}

// A name that is typed in full, or chosen from the list, lights its node. Enter takes the best match.
function addFinder(view) {
  const finder = view.frame.appendChild(element("input", "find"));
  view.names = view.frame.appendChild(element("datalist"));
  view.names.id = `names-${Math.random().toString(36).slice(2)}`;
  Object.assign(finder, { type: "search", placeholder: "Find a node", ariaLabel: "Find a node" });
  finder.setAttribute("list", view.names.id);
  const find = (...tests) => {
    const typed = finder.value.trim().toLowerCase();
    const matches = tests.map((test) => view.data.nodes.find(({ name }) => name && test(name.toLowerCase(), typed)));
    view.found = typed ? matches.find(Boolean)?.id : undefined;
    draw(view);
  };
  const isSame = (name, typed) => name === typed;
  finder.oninput = () => find(isSame);
  finder.onkeydown = (event) => {
    event.stopPropagation(); // or the page takes a letter for a shortcut
    if (event.key !== "Enter") return;
    find(isSame, (name, typed) => name.includes(typed));
    finder.ariaInvalid = String(view.found === undefined && finder.value !== "");
    if (view.found !== undefined) view.pick("node", view.found);
  };
  view.forgetFound = () => {
    [finder.value, finder.ariaInvalid, view.found] = ["", "false", undefined];
    draw(view);
  };
}

function createNetwork(view) {
  const network = new vis.Network(view.canvas, {}, {
    autoResize: false,
    physics: false,
    layout: { improvedLayout: false },
    interaction: { dragNodes: false, selectConnectedEdges: false, tooltipDelay: 120 },
    nodes: { chosen: false },
    edges: { chosen: false, smooth: false },
  });
  network.on("click", ({ nodes: [node], edges: [edge] }) => {
    network.unselectAll();
    view.forgetFound();
    if (node !== undefined) view.pick("node", node);
    else if (edge !== undefined) view.pick("edge", edge);
    else view.pick("nothing", 0);
  });
  for (const move of ["zoom", "dragEnd"]) network.on(move, () => (view.fit.hidden = false));
  network.on("zoom", () => {
    clearTimeout(view.settling);
    view.settling = setTimeout(() => draw(view), 200);
  });
  // The wheel scrolls the page, unless a pinch or Ctrl says that zoom is meant.
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
  };
  view.canvas.addEventListener("wheel", onWheel, { capture: true });
  view.fit.onclick = () => {
    network.moveTo({ position: { x: 0, y: 0 }, scale: 1 });
    view.fit.hidden = true;
    draw(view);
  };
  view.canvas.network = network;
  return network;
}

// Each node's place and radius in pixels. It depends on the graph and the frame alone, so nodes stay still.
function arrange(data, width, height) {
  const roomy = Math.min(1.5, Math.max(0.8, Math.sqrt(width * height) / 430));
  const [beside, below] = data.inside ? [0, 0] : [40 * roomy, 18 * roomy]; // room for names under their nodes
  // Fill the frame, but stretch one way only so far.
  const [across, down] = [width - 2 * MARGIN - beside, height - 2 * MARGIN - below];
  const xScale = Math.min(across, STRETCH * down * data.aspect);
  const yScale = Math.min(down, (STRETCH * across) / data.aspect);
  const covered = data.nodes.reduce((area, { id, size }) => area + (id >= 0) * Math.PI * size ** 2, 0);
  const zoom = Math.min(roomy, Math.max(0.65, Math.sqrt((MOST_COVERED * xScale * yScale) / covered)));
  const spots = data.nodes.map(({ id, x, y, size }) => ({ id, x: x * xScale, y: y * yScale - below / 2, size: size * zoom }));
  const own = spots.filter(({ id }) => id >= 0);
  const edge = (value, extent, size) => Math.max(size + 4 - extent / 2, Math.min(extent / 2 - size - 4, value));
  for (let round = 0; round < 30; round++) {
    own.forEach((one, place) => {
      for (let next = place + 1; next < own.length; next++) {
        const other = own[next];
        const [dx, dy, apart] = [other.x - one.x, other.y - one.y, one.size + other.size + 5];
        if (Math.abs(dx) > apart || Math.abs(dy) > apart) continue;
        const distance = Math.hypot(dx, dy) || 1;
        const push = Math.max(0, apart - distance) / distance / 2;
        [one.x, one.y] = [edge(one.x - dx * push, width, one.size), edge(one.y - dy * push, height, one.size)];
        [other.x, other.y] = [other.x + dx * push, other.y + dy * push];
      }
    });
  }
  return { spots, zoom };
}

// Names as many nodes as can be read: the lit first, then by rank, which is the order they come in.
function labelsThatFit(nodes, spots, fontSize, urgency) {
  const boxes = nodes.map((node, place) => {
    const { x, y, size } = spots[place];
    return { node, x, y: y + size, width: 0.55 * fontSize * node.label.length + 10 };
  });
  const kept = [];
  const most = nodes.length > 100 ? 10 : 32; // in a crowd it is unclear whose label is whose
  for (const box of boxes.sort((one, other) => urgency(other.node) - urgency(one.node))) {
    const hits = ({ x, y, width }) => Math.abs(x - box.x) < (width + box.width) / 2 && Math.abs(y - box.y) < 1.5 * fontSize;
    if (urgency(box.node) > 1 || (kept.length < most && !kept.some(hits))) kept.push(box);
  }
  return new Set(kept.map(({ node }) => node.id));
}

// The same drawing, with one node chosen and its edges lit.
function around(data, id) {
  const edges = data.edges.filter(({ from, to }) => from === id || to === id);
  const ends = edges.flatMap(({ from, to }) => [from, to]);
  return { ...data, lit_colour: null, chosen: [id], lit_nodes: [id, ...ends], lit_edges: edges.map((edge) => edge.id) };
}

async function draw(view) {
  await library(view.data.library);
  const { clientWidth: width, clientHeight: height } = view.canvas;
  if (!width || !height || !view.canvas.isConnected) return;
  const style = getComputedStyle(view.frame);
  const [ink, paper] = [style.color, style.getPropertyValue("--st-background-color").trim()];
  const data = view.found === undefined ? view.data : around(view.data, view.found);
  const moved = !view.fit.hidden && view.graph === data.graph;
  const closeness = moved ? Math.max(1, view.network.getScale()) : 1; // zooming in makes room, as words keep their size
  const signature = JSON.stringify([data, width, height, ink, closeness]);
  if (signature === view.drawn) return;
  view.drawn = signature;

  const [litNodes, litEdges] = [new Set(data.lit_nodes), new Set(data.lit_edges)];
  const fades = litNodes.size + litEdges.size > 0;
  const { spots, zoom } = arrange(data, width, height);
  const baseFontSize = (12 * Math.max(1, zoom * 0.95)) / (data.inside ? 1 : closeness);
  const urgency = ({ id, marked }) => 2 * data.chosen.includes(id) + Boolean(marked || litNodes.has(id));
  const named = data.inside ? new Set(spots.map(({ id }) => id)) : labelsThatFit(data.nodes, spots, baseFontSize, urgency);
  const nodes = data.nodes.map((node, place) => {
    const lit = litNodes.has(node.id) || node.marked;
    const faded = fades && !lit;
    const chosen = data.chosen.includes(node.id);
    const inside = data.inside && node.id >= 0;
    const size = spots[place].size + (node.grow ?? 0);
    const fontSize = inside ? Math.min(baseFontSize, 1.3 * size) : baseFontSize * (chosen ? 1.15 : 1);
    const onColour = inside && !node.hollow && !faded;
    return {
      ...node,
      ...spots[place],
      size,
      label: named.has(node.id) ? node.label : undefined,
      opacity: faded ? 0.45 : 1,
      borderWidth: chosen ? 4 : 2,
      color: { background: node.hollow ? paper : node.color, border: chosen ? (data.lit_colour ?? ink) : node.color },
      font: {
        color: onColour ? node.ink : faded ? "#7f8a9a" : ink,
        size: fontSize,
        face: style.fontFamily,
        strokeColor: paper,
        strokeWidth: inside ? 0 : 3 / closeness,
        vadjust: inside ? -size - fontSize - 2.5 : -5,
      },
    };
  });
  const edges = data.edges.map((edge) => {
    const lit = litEdges.has(edge.id) || edge.marked;
    return {
      ...edge,
      // The lit relations are named; or if none is lit, all those of a small graph.
      label: (lit && litEdges.size <= MOST_LABELS) || (!fades && data.edges.length <= MOST_LABELS) ? edge.relation : undefined,
      font: { color: ink, size: 0.9 * baseFontSize, face: style.fontFamily, strokeColor: paper, strokeWidth: 3 / closeness, align: "top" },
      arrows: { to: { ...edge.arrows.to, scaleFactor: data.edges.length <= MOST_LABELS && !lit ? 1 : 0.6 } },
      width: edge.marked ? 2.5 : lit ? 4 : edge.width,
      color: { color: (lit && !edge.marked && data.lit_colour) || edge.color, opacity: lit ? 1 : fades ? FADED : edge.opacity },
    };
  });

  const network = (view.network ??= createNetwork(view));
  const camera = moved
    ? { position: network.getViewPosition(), scale: network.getScale() }
    : { position: { x: 0, y: 0 }, scale: 1 };
  view.graph = data.graph;
  view.fit.hidden = !moved;
  network.setSize(`${width}px`, `${height}px`);
  network.setData({ nodes, edges });
  network.moveTo(camera);
  view.frame.dataset.lit = litEdges.size;
}

function drawLegend(view, row, items) {
  const entries = items.map(({ text, symbol, colour, block, pressed, help }) => {
    const entry = element(block === undefined ? "span" : "button", "", text);
    if (help) entry.title = help;
    if (symbol) {
      const mark = element("i", "", symbol);
      mark.style.color = colour ?? "inherit";
      entry.prepend(mark);
    }
    if (block !== undefined) {
      entry.setAttribute("aria-pressed", pressed);
      entry.onclick = () => view.pick("block", block);
    }
    return entry;
  });
  row.replaceChildren(...entries);
}

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = decoded(bytes);
  if (!views.has(parentElement)) views.set(parentElement, createView(parentElement));
  const view = views.get(parentElement);
  const isNew = view.data?.graph !== data.graph;
  view.data = data;
  if (isNew) {
    view.names.replaceChildren(...data.nodes.filter(({ name }) => name).map(({ name }) => new Option(name)));
    view.forgetFound();
  }
  view.pick = (kind, number) => setTriggerValue("picked", { kind, number });
  view.frame.style.height = data.height;
  drawLegend(view, view.types, data.types);
  drawLegend(view, view.legend, data.legend);
  draw(view);
  return () => {
    view.resizing.disconnect();
    clearTimeout(view.settling);
    view.network?.destroy();
    view.frame.remove();
    views.delete(parentElement);
  };
}
