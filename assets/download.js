// In a downloaded page there is no server to tell the views what was clicked, so this does.

const views = [];
let picked = "";

function edgesOf(kind, number) {
  if (kind === "edge") return [number];
  for (const { data } of views) {
    if (kind === "node" && data.nodes) {
      return data.edges.filter(({ id, from, to }) => id >= 0 && [from, to].includes(number)).map(({ id }) => id);
    }
    const sequence = data.sequence ?? data.rows?.[0];
    if (kind === "block" && sequence) return sequence.edges.filter((_, place) => sequence.blocks[place] === number);
  }
  return [];
}

// A view's data as Python would send it with these edges selected.
function selecting(data, edges, kind, number) {
  const lit = new Set(edges);
  if (data.nodes) {
    const chosen = kind === "node" ? [number] : [];
    const ends = data.edges.filter(({ id }) => lit.has(id)).flatMap(({ from, to }) => [from, to]);
    const legend = data.legend.map((entry) => ({ ...entry, pressed: kind === "block" && entry.block === number }));
    return { ...data, chosen, legend, lit_colour: null, lit_edges: edges, lit_nodes: [...ends, ...chosen] };
  }
  return { ...data, lit: edges, lit_look: { ...data.lit_look, name: "Selected" } };
}

// A second click on the same thing, or one on nothing, brings back the page as it was saved.
function pick({ kind, number }) {
  picked = kind === "nothing" || picked === kind + number ? "" : kind + number;
  const edges = edgesOf(kind, number);
  for (const view of views) view.draw(picked ? selecting(view.data, edges, kind, number) : view.data);
  lightLines(picked ? new Set(edges) : null);
}

// An encoded text is plain HTML, in which each line names its edges.
const lines = [...document.querySelectorAll("[data-edges]")];
const savedLit = new Set(document.querySelectorAll(".gi-lit"));

function lightLines(edges) {
  for (const line of lines) {
    const isLit = edges ? JSON.parse(line.dataset.edges).some((edge) => edges.has(edge)) : savedLit.has(line);
    line.classList.toggle("gi-lit", isLit);
  }
  const first = document.querySelector(".gi-lit");
  first?.parentElement.scrollBy(0, first.getBoundingClientRect().top - first.parentElement.getBoundingClientRect().top);
}

lightLines(null);
window.graphInsightLibraries = { inline: Promise.resolve() };
window.graphInsightShow = (name, show) => {
  for (const host of document.querySelectorAll(`[data-view="${name}"]`)) {
    const bytes = Uint8Array.from(atob(host.dataset.bytes), (byte) => byte.charCodeAt(0));
    const draw = (data) =>
      show({
        data: new TextEncoder().encode(JSON.stringify(data)),
        parentElement: host.shadowRoot ?? host,
        setTriggerValue: (_, clicked) => pick(clicked),
      });
    views.push({ data: JSON.parse(new TextDecoder().decode(bytes)), draw });
    draw(views.at(-1).data);
  }
};
