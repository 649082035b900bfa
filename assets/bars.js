// Draws a strip: a bar for each sentence, under the model's recall curve.
// The bars are a few long paths, so that thousands of them can follow a slider.

const MOST_SEPARATE_BARS = 260;

function svgOf(viewBox, paths) {
  const make = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const svg = make("svg", { viewBox, preserveAspectRatio: "none" });
  svg.append(...paths.filter(({ d }) => d).map((path) => make("path", path)));
  return svg;
}

function curveRow({ recall, is_measured }, grey) {
  const line = `M${recall.map((share, step) => `${step},${1 - share}`).join("L")}`;
  const paths = [
    { d: `${line}V1H0Z`, fill: grey, opacity: 0.15 },
    { d: line, class: is_measured ? "gi-recall" : "gi-recall gi-assumed" },
  ];
  const svg = svgOf(`0 0 ${recall.length - 1} 1`, paths);
  svg.classList.add("gi-tall");
  return [element("span", "", `How well it recalls (${is_measured ? "measured" : "assumed"})`), svg];
}

function barRow(row, data, total) {
  const { edges, blocks, stored, positions, tall } = row;
  const [lit, misread] = [new Set(data.lit), new Set(row.misread)];
  const start = (place) => (place < edges.length ? (positions?.[place] ?? place) : total);
  const look = (place) => {
    if (data.colours) return `${data.colours[blocks[place]] ?? data.grey} ${!lit.size || lit.has(edges[place]) ? 1 : 0.3}`;
    if (lit.has(edges[place])) return `${data.lit_look.colour} 1`;
    return misread.has(edges[place]) ? `${data.misread_look.colour} 1` : `${data.grey} ${tall ? 1 : 0.45}`;
  };
  const [bars, gap] = [{}, edges.length <= MOST_SEPARATE_BARS ? 0.06 : 0];
  for (const [first, end] of stretches(edges.length, (place) => (gap || tall ? place : `${blocks[place]} ${look(place)}`))) {
    const top = 1 - (tall?.[first] ?? data.heights?.[blocks[first]] ?? 0.8);
    bars[look(first)] = `${bars[look(first)] ?? ""}M${start(first) + gap},1V${top}H${start(end) - gap}V1Z`;
  }
  // A mark is a stroke of no length, so it keeps its shape however the strip is stretched.
  const marks = (marked) => edges.map((edge, place) => (marked.has(edge) ? `M${start(place) + 0.5},-0.15v0` : "")).join("");
  const kept = stretches(edges.length, (place) => stored[place]).filter(([first]) => stored[first]);
  const svg = svgOf(`0 -0.35 ${total} 1.65`, [
    ...Object.entries(bars).map(([key, d]) => ({ d, fill: key.split(" ")[0], opacity: key.split(" ")[1] })),
    { d: kept.map(([first, end]) => `M${start(first)},1.16H${start(end)}`).join(""), class: "gi-kept" },
    { d: marks(misread), class: "gi-misread-marks", stroke: data.misread_look?.colour },
    { d: marks(lit), class: "gi-marks", stroke: data.lit_look.colour },
  ]);
  svg.classList.toggle("gi-tall", Boolean(tall));
  // The tooltip and a click both ask this, so that they cannot name different sentences.
  svg.edgeAt = ({ clientX }) => {
    const { left, width } = svg.getBoundingClientRect();
    return edges.findLast((_, place) => start(place) <= ((Math.floor(clientX) + 0.5 - left) / width) * total);
  };
  svg.textOf = (edge) => row.texts[row.first_edges.indexOf(edge)];
  return [element("span", "", row.name), svg];
}

function stripKey(data, rows, total) {
  const isSampled = rows.some(({ positions }) => positions);
  const entries = [
    ["line", data.grey, data.curve.about],
    data.heights && ["bar", data.grey, "A sentence; taller if its subgraph matters more"],
    rows.some(({ stored }) => stored.includes(1)) && ["line", "currentColor", "Kept for retrieval"],
    data.lit.length && ["dot", data.lit_look.colour, data.lit_look.name],
    rows.some(({ misread }) => misread?.length) && ["square", data.misread_look.colour, data.misread_look.name],
    isSampled && ["bar", "transparent", `Only some of the ${counted(total, "sentence")} are drawn`],
  ];
  const key = element("div", "gi-legend");
  for (const [shape, colour, text] of entries.filter(Boolean)) {
    const mark = element("i", `gi-as-${shape}`);
    mark.style.color = colour;
    key.appendChild(element("span", "", text)).prepend(mark);
  }
  return key;
}

// With `shares`, the values of α, β and γ, it previews where the subgraphs will land.
function drawStrip(strip, data, shares) {
  const rows = data.rows.map((row) => ({ ...row, ...atShares(row, shares), first_edges: row.edges }));
  const sizes = (rows.find((row) => row.shares) ?? rows[0]).regions;
  const total = sizes[0] + sizes[1] + sizes[2];
  const regions = element("div", "gi-regions");
  regions.style.gridRow = `1 / ${rows.length + 3}`;
  data.regions.forEach(([name, tint], place) => {
    if (sizes[place]) regions.appendChild(element("b", `gi-${name}`, name)).style.cssText = `flex: ${sizes[place]}; background: ${tint}`;
  });
  const drawn = [curveRow(data.curve, data.grey), ...rows.map((row) => barRow(row, data, total))];
  drawn.forEach((cells, place) => cells.forEach((cell) => (cell.style.gridRow = place + 2)));
  const axis = element("div", "gi-ends");
  axis.append(...["Sentence 1", "Place in the text", total.toLocaleString("en")].map((text) => element("span", "", text)));
  strip.replaceChildren(regions, ...drawn.flat(), axis, stripKey(data, rows, total));
  Object.assign(strip, { rows, sizes, role: "figure", ariaLabel: `Where each sentence stands in each order. ${data.curve.about}.` });
}
