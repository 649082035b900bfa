// The description, a sentence a line, with the top subgraphs in their colours.

const LINE_HEIGHT = 20;

function drawRun(data, block, edges, lit) {
  const run = element("div", "block");
  run.style.setProperty("--colour", data.colours[block] ?? data.grey);
  // Lets the browser skip the layout of what is scrolled out of sight.
  run.style.containIntrinsicBlockSize = `auto ${edges.length * LINE_HEIGHT}px`;
  const name = run.appendChild(element("span", "name", `subgraph of ${data.centres[block]}`));
  Object.assign(name.dataset, { kind: "block", number: block });
  for (const edge of edges) {
    const line = run.appendChild(element("div", lit.has(edge) ? "sentence lit" : "sentence", data.texts[edge]));
    Object.assign(line.dataset, { kind: "edge", number: edge });
  }
  return run;
}

function drawSequence(frame, data, lit, preview) {
  const { regions, edges, blocks, stored, positions } = preview ? atShares(data.sequence, sliderShares()) : data.sequence;
  const position = (place) => positions?.[place] ?? place; // a long description leaves some out
  const regionOf = (place) => (position(place) >= regions[0]) + (position(place) >= regions[0] + regions[1]);
  const contents = regions.map(() => []);
  for (const [start, end] of stretches(edges.length, (n) => `${regionOf(n)} ${blocks[n]} ${position(n) - n}`)) {
    const gap = start && position(start) - position(start - 1) - 1;
    if (gap) contents[regionOf(start)].push(element("div", "note", `… ${counted(gap, "sentence")} not shown here …`));
    // A slider mostly moves whole subgraphs, which are quicker to move than to make again.
    const key = `${blocks[start]} ${edges.slice(start, end)}`;
    if (!frame.runs.has(key)) frame.runs.set(key, drawRun(data, blocks[start], edges.slice(start, end), lit));
    frame.runs.get(key).classList.toggle("stored", Boolean(stored[start]));
    contents[regionOf(start)].push(frame.runs.get(key));
  }
  frame.querySelectorAll("section").forEach((section, place) => {
    const heading = section.firstChild;
    heading.firstChild.textContent = `${data.regions[place][0]} · ${counted(regions[place], "sentence")}`;
    section.hidden = !regions[place];
    arrangeAfter(heading, contents[place]);
  });
}

// Touches only what is out of place, so that the rest keeps its layout.
function arrangeAfter(previous, wanted) {
  const keep = new Set(wanted);
  for (const child of [...previous.parentNode.children].slice(1)) if (!keep.has(child)) child.remove();
  for (const child of wanted) {
    if (previous.nextSibling !== child) previous.after(child);
    previous = child;
  }
}

function emptyRegion([name, tint]) {
  const section = element("section", "");
  const heading = section.appendChild(element("div", "region"));
  heading.style.setProperty("--tint", tint);
  heading.append("", element("span", "", name === "middle" ? "◆ marks what is kept for retrieval" : ""));
  return section;
}

function revealSelection(frame) {
  const { top, bottom } = frame.getBoundingClientRect();
  const tops = [...frame.querySelectorAll(".lit")].map((line) => line.getBoundingClientRect().top);
  if (tops.length && !tops.some((y) => y > top + LINE_HEIGHT && y < bottom - LINE_HEIGHT)) {
    frame.scrollTop += tops[0] - top - 3 * LINE_HEIGHT;
  }
}

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = decoded(bytes);
  const frame = parentElement.querySelector(".frame") ?? parentElement.appendChild(element("div", "frame"));
  const lit = new Set(data.lit);
  const content = JSON.stringify([data.texts, data.centres, data.lit, data.opening, data.closing]);
  const isNew = content !== frame.content;
  const scrolled = isNew && frame.scrollTop;
  if (isNew) {
    Object.assign(frame, { content, runs: new Map(), tabIndex: 0 });
    frame.style.height = data.height;
    frame.classList.toggle("fades", lit.size > 0);
    const [opening, closing] = [data.opening, data.closing].map((text) => element("div", "note", text));
    frame.replaceChildren(opening, ...data.regions.map(emptyRegion), closing);
  }
  frame.draw = (preview) => drawSequence(frame, data, lit, preview);
  frame.sliders ??= watchSliders(() => frame.draw(true));
  frame.draw();
  if (isNew) {
    frame.scrollTop = scrolled;
    revealSelection(frame);
  }
  frame.onclick = ({ target: { dataset } }) => {
    if (dataset.kind) setTriggerValue("picked", { kind: dataset.kind, number: Number(dataset.number) });
  };
  return () => {
    frame.sliders.disconnect();
    frame.remove();
  };
}
