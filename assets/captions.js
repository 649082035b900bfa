// While a slider is dragged, writes under each what ui/shared/sliders.py will say of it.

function captionsAt(sizes, shares) {
  const { regions, ends, middle, weak, base } = placed(sizes, shares);
  const ofEnd = (room, blocks) => {
    const over = blocks.reduce((sent, block) => sent + sizes[block], 0) - room;
    const spill = over > 0 ? `, ${over.toLocaleString("en")} spill${over === 1 ? "s" : ""} over` : "";
    return `${counted(room, "sentence")}; ${counted(blocks.length, "block")}${spill}`;
  };
  const percent = Math.floor((100 * middle.filter((block) => base.has(block)).length) / middle.length);
  const kept = `${base.size.toLocaleString("en")} of ${counted(weak.length, "block")}; ${percent}% of the middle`;
  return [ofEnd(regions[0], ends[0]), ofEnd(regions[2], ends[1]), weak.length ? kept : "There is no middle to store."];
}

export default function ({ data: bytes, parentElement }) {
  const { sizes, shares, said } = decoded(bytes);
  const write = (texts) => document.querySelectorAll(".gi-caption").forEach((caption, n) => (caption.textContent = texts[n]));
  write(said);
  parentElement.sliders?.disconnect();
  parentElement.sliders = watchSliders(() => write(movedFrom(shares) ? captionsAt(sizes, sliderShares()) : said));
  return () => parentElement.sliders.disconnect();
}
