// A bar a sentence, which glides from its place in the raw order to its place in the new one.

const PAUSE = 1200; // ms, to take in the raw order first

function build(parent, data) {
  const frame = parent.appendChild(element("div", "frame"));
  const [top, stage, axis] = ["top", "stage", "axis"].map((name) => frame.appendChild(element("div", name)));
  const toggle = element("button", "");
  toggle.title = "Moves the sentences between the two orders.";
  top.append(element("span", "", "╌ Recall (assumed) · bar height: PageRank"), toggle);
  axis.append(...["First", "Position in the description", "Last"].map((text) => element("span", "", text)));
  const regions = data.regions.map(({ name, tint }) => {
    const region = stage.appendChild(element("div", "region", name));
    region.style.background = tint;
    return region;
  });
  const points = data.curve.map((recall, step) => `${step / (data.curve.length - 1)},${1 - recall}`);
  stage.insertAdjacentHTML("beforeend", `<svg viewBox="0 0 1 1" preserveAspectRatio="none"><polyline points="${points.join(" ")}"/></svg>`);
  const bars = data.colours.map((background, edge) => {
    const bar = stage.appendChild(element("div", "bar"));
    Object.assign(bar.style, { background, height: `${75 * data.heights[edge]}%`, width: `${88 / data.colours.length}%` });
    return bar;
  });
  const view = { frame, regions, bars, toggle, moved: false };
  toggle.onclick = () => move(view, !view.moved);
  view.timer = setTimeout(() => move(view, true), PAUSE);
  return view;
}

function move(view, moved) {
  const { places, sizes, texts } = view.data;
  const percent = (count) => `${(100 * count) / places.length}%`;
  view.moved = moved;
  view.toggle.textContent = moved ? "Show the raw order" : "Move the blocks";
  view.bars.forEach((bar, edge) => {
    bar.style.left = percent(moved ? places[edge] : edge);
    bar.title = texts[edge];
  });
  view.regions.forEach(({ style }, place) => {
    style.left = percent(sizes.slice(0, place).reduce((sum, size) => sum + size, 0));
    style.width = percent(sizes[place]);
    style.opacity = Number(sizes[place] > 0);
  });
}

export default function ({ data: bytes, parentElement }) {
  const data = decoded(bytes);
  const view = (parentElement.moving ??= build(parentElement, data));
  view.data = data;
  view.frame.style.height = data.height;
  move(view, view.moved);
  return () => {
    clearTimeout(view.timer);
    view.frame.remove();
    delete parentElement.moving;
  };
}
