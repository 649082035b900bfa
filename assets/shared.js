// Comes before each view's own script.

// Text goes in through textContent alone, so that a name can never become markup.
function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function decoded(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

// Loads a script from the app's own server, once for the whole page.
function library(address) {
  window.graphInsightLibraries ??= {};
  return (window.graphInsightLibraries[address] ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload, onerror }));
  }));
}

// A round trip through Streamlit takes too long to follow a drag. So until the server answers, a
// view previews what methods/placement.py will say. A browser test holds the two equal.

function sliderShares() {
  return ["alpha", "beta", "gamma"].map((name) => document.querySelector(`[class*=st-key-${name}] input`)?.valueAsNumber);
}

function watchSliders(onMove) {
  let [seen, frame] = [String(sliderShares()), 0];
  const look = () => seen !== (seen = String(sliderShares())) && onMove();
  // A slider can change several times in one frame, and only the last is ever shown.
  const observer = new MutationObserver(() => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(look);
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-valuetext"] });
  return observer;
}

// Whether the sliders' values differ from those that the server answered for.
function hasMoved(answered, shares) {
  return Boolean(answered && shares?.every(Number.isFinite)) && String(shares) !== String(answered);
}

// `sizes` are the subgraphs', most important first. `blocks` gives the subgraph at each position.
function placed(sizes, [alpha, beta, gamma]) {
  const shareOf = (count, percent) => Math.ceil((count * percent) / 100 - 1e-9) || 0;
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const head = shareOf(total, alpha);
  const tail = Math.min(shareOf(total, beta), total - head);

  const [room, ends, rest] = [[head, tail], [[], []], [...sizes.keys()]];
  for (let turn = 0; rest.length && Math.max(...room) > 0; ) {
    const end = room[turn] > 0 ? turn : 1 - turn;
    room[end] -= sizes[rest[0]];
    ends[end].push(rest.shift());
    turn = 1 - end;
  }
  const order = [...ends[0], ...rest, ...[...ends[1]].reverse()];
  const blocks = order.flatMap((block) => Array(sizes[block]).fill(block));
  const middle = blocks.slice(head, total - tail);
  const weak = [...new Set(middle)].sort((one, other) => one - other);
  const base = new Set(weak.slice(0, shareOf(weak.length, gamma)));
  return { regions: [head, middle.length, tail], ends, order, blocks, middle, weak, base };
}

// A sequence is {regions: [head, middle, tail], edges, blocks, stored, shares}. `blocks` and `stored`
// go with each of `edges`, and `shares` is set only where the sliders decide the order.
function atShares(sequence, shares) {
  if (!hasMoved(sequence.shares, shares)) return sequence;
  const members = [];
  sequence.edges.forEach((edge, place) => (members[sequence.blocks[place]] ??= []).push(edge));
  const { regions, order, blocks, base } = placed(members.map((edges) => edges.length), shares);
  const stored = blocks.map((block) => Number(base.has(block)));
  return { regions, edges: order.flatMap((block) => members[block]), blocks, stored };
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// Splits 0 to count into stretches [start, end) on which `kind` stays the same.
function stretches(count, kind) {
  const found = [];
  for (let start = 0, end = 1; start < count; end++) {
    if (end < count && kind(end) === kind(start)) continue;
    found.push([start, end]);
    start = end;
  }
  return found;
}

