// While a slider is dragged, writes under each what ui/shared/sliders.py will say of it.

function captionsAt(sizes, shares) {
  const { regions, ends, middle, weak, base } = placed(sizes, shares);
  const ofEnd = (which, room, blocks) => {
    const over = blocks.reduce((sent, block) => sent + sizes[block], 0) - room;
    const spill = over > 0 ? `, with ${counted(over, "sentence")} spilling over` : "";
    return `The ${which} ${counted(room, "sentence")}: ${counted(blocks.length, "subgraph")}${spill}.`;
  };
  const percent = Math.floor((100 * middle.filter((block) => base.has(block)).length) / middle.length);
  const kept = `${base.size.toLocaleString("en")} of ${counted(weak.length, "subgraph")}`;
  const ofBase = `${kept} that touch the middle. They hold ${percent}% of its sentences.`;
  return [ofEnd("first", regions[0], ends[0]), ofEnd("last", regions[2], ends[1]), weak.length ? ofBase : "There is no middle to keep."];
}

export default function ({ data: bytes, parentElement }) {
  const { sizes, shares, said } = decoded(bytes);
  const write = (texts) => document.querySelectorAll(".gi-caption").forEach((caption, n) => (caption.textContent = texts[n]));
  write(said);
  parentElement.sliders?.disconnect();
  parentElement.sliders = watchSliders(() => write(hasMoved(shares, sliderShares()) ? captionsAt(sizes, sliderShares()) : said));
  return () => parentElement.sliders.disconnect();
}
