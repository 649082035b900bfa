// The description, a sentence a line, in its blocks' colours. All text goes through textContent.

const LINE_HEIGHT = 20;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function drawRun({ block, colour, sentences, gap }, lit) {
  if (gap) return element("div", "note", gap);
  const run = element("div", "block");
  run.style.setProperty("--colour", colour);
  // Lets the browser skip the layout of what is scrolled out of sight.
  run.style.containIntrinsicBlockSize = `auto ${sentences.length * LINE_HEIGHT}px`;
  const name = run.appendChild(element("button", "", `block ${block + 1}`));
  Object.assign(name.dataset, { kind: "block", number: block });
  for (const [edge, text, stored] of sentences) {
    const line = run.appendChild(element("div", "sentence", text));
    line.classList.toggle("stored", stored);
    line.classList.toggle("lit", lit.has(edge));
    Object.assign(line.dataset, { kind: "edge", number: edge });
  }
  return run;
}

function drawRegion({ title, key, tint, runs }, lit) {
  const region = element("section", "");
  const heading = region.appendChild(element("div", "region", title));
  heading.style.setProperty("--tint", tint);
  heading.append(element("span", "", key));
  region.append(...runs.map((run) => drawRun(run, lit)));
  return region;
}

function revealSelection(frame) {
  const { top, bottom } = frame.getBoundingClientRect();
  const tops = [...frame.querySelectorAll(".lit")].map((line) => line.getBoundingClientRect().top);
  if (tops.length && !tops.some((y) => y > top + LINE_HEIGHT && y < bottom - LINE_HEIGHT)) {
    frame.scrollTop += tops[0] - top - 3 * LINE_HEIGHT;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".frame") ?? parentElement.appendChild(element("div", "frame"));
  const lit = new Set(data.lit);
  frame.style.height = data.height;
  frame.tabIndex = 0;
  frame.classList.toggle("fades", lit.size > 0);
  frame.replaceChildren(
    element("div", "note", data.opening),
    ...data.regions.map((region) => drawRegion(region, lit)),
    element("div", "note", data.closing),
  );
  frame.onclick = ({ target: { dataset } }) => {
    if (dataset.kind) setTriggerValue("picked", { kind: dataset.kind, number: Number(dataset.number) });
  };
  const selection = String([...lit].sort());
  if (selection !== frame.selection) revealSelection(frame);
  frame.selection = selection;
}
