// Draws the nodes and edges that pyvis built. vis-network's own script comes before this one.
// Names reach the page only as canvas labels and through textContent or innerText.

const views = new WeakMap();
const MARGIN = 26;
const FADED = 0.14;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function createView(parent) {
  const frame = parent.appendChild(element("div", "frame"));
  const canvas = frame.appendChild(element("div", "canvas"));
  const legend = frame.appendChild(element("div", "legend"));
  const fit = frame.appendChild(element("button", "fit", "Show all"));
  fit.hidden = true;
  const view = { frame, canvas, legend, fit };
  // Drawing resizes the canvas, which an observer may not do from its own callback.
  view.resizing = new ResizeObserver(() => requestAnimationFrame(() => draw(view)));
  view.resizing.observe(canvas);
  return view;
}

function createNetwork(view) {
  const network = new vis.Network(view.canvas, {}, {
    autoResize: false,
    physics: false,
    layout: { improvedLayout: false },
    interaction: { dragNodes: false, selectConnectedEdges: false, tooltipDelay: 120 },
    nodes: { chosen: false },
    edges: { chosen: false, smooth: false, arrows: { to: { scaleFactor: 0.5 } } },
  });
  network.on("click", ({ nodes: [node], edges: [edge] }) => {
    network.unselectAll();
    if (node !== undefined) view.pick("node", node);
    else if (edge !== undefined) view.pick("edge", edge);
    else view.pick("nothing", 0);
  });
  for (const move of ["zoom", "dragEnd"]) network.on(move, () => (view.fit.hidden = false));
  // The wheel scrolls the page, unless a pinch or Ctrl says that zoom is meant.
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
  };
  view.canvas.addEventListener("wheel", onWheel, { capture: true });
  view.fit.onclick = () => {
    network.moveTo({ position: { x: 0, y: 0 }, scale: 1 });
    view.fit.hidden = true;
  };
  view.canvas.network = network;
  return network;
}

function draw(view) {
  const { clientWidth: width, clientHeight: height } = view.canvas;
  if (!width || !height || !view.canvas.isConnected) return;
  const style = getComputedStyle(view.frame);
  const [ink, paper] = [style.color, style.getPropertyValue("--st-background-color").trim()];
  const { data } = view;
  const signature = JSON.stringify([data, width, height, ink]);
  if (signature === view.drawn) return;
  view.drawn = signature;

  const [litNodes, litEdges] = [new Set(data.lit_nodes), new Set(data.lit_edges)];
  const fades = litNodes.size + litEdges.size > 0;
  // Fill the frame, but stretch one way only so far.
  const [across, down] = [width - 2 * MARGIN - 20, height - 2 * MARGIN];
  const xScale = Math.min(across, 1.7 * down * data.aspect);
  const yScale = Math.min(down, (1.7 * across) / data.aspect);
  const zoom = Math.min(1.5, Math.max(0.8, Math.sqrt(width * height) / 430));

  const nodes = data.nodes.map((node) => {
    const lit = litNodes.has(node.id) || node.marked;
    const faded = fades && !lit;
    const chosen = data.chosen.includes(node.id);
    return {
      ...node,
      x: node.x * xScale,
      y: node.y * yScale - 6,
      size: node.size * zoom + (chosen ? 2 : 0),
      label: node.named || chosen || node.marked || (lit && litNodes.size < 40) ? node.label : undefined,
      opacity: faded ? 0.25 : 1,
      borderWidth: chosen ? 3.5 : 2,
      color: { background: node.hollow ? paper : node.color, border: chosen ? ink : node.color },
      font: {
        color: faded ? "#7f8a9a90" : ink,
        size: (chosen ? 15 : 12) * Math.max(1, zoom * 0.9),
        face: style.fontFamily,
        strokeColor: paper,
        strokeWidth: 3,
        vadjust: -3,
      },
    };
  });
  const edges = data.edges.map((edge) => {
    const lit = litEdges.has(edge.id) || edge.marked;
    return {
      ...edge,
      width: lit ? 3 : edge.width,
      color: { color: edge.color, opacity: lit ? 1 : fades ? FADED : edge.opacity },
    };
  });

  const network = (view.network ??= createNetwork(view));
  const moved = !view.fit.hidden && view.graph === data.graph;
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

function drawLegend(view) {
  const entries = view.data.legend.map(({ text, symbol, colour, block, pressed, help }) => {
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
  view.legend.replaceChildren(...entries);
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!views.has(parentElement)) views.set(parentElement, createView(parentElement));
  const view = views.get(parentElement);
  view.data = data;
  view.pick = (kind, number) => setTriggerValue("picked", { kind, number });
  view.frame.style.height = data.height;
  drawLegend(view);
  draw(view);
  return () => {
    view.resizing.disconnect();
    view.network?.destroy();
    view.frame.remove();
    views.delete(parentElement);
  };
}
