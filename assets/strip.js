// The strip on a page: it follows the sliders, names the sentence under the pointer, and takes clicks.

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = decoded(bytes);
  const frame = parentElement.querySelector(".gi-strip-frame") ?? parentElement.appendChild(element("div", "gi-strip-frame"));
  const [strip, tip] = [element("div", "gi-strip"), element("div", "hovertext")];
  tip.hidden = true;
  frame.replaceChildren(strip, tip);
  drawStrip(strip, data);
  frame.sliders?.disconnect();
  frame.sliders = watchSliders(() => drawStrip(strip, data, sliderShares()));

  const edgeUnder = (event) => event.target.closest("svg")?.edgeAt?.(event);
  frame.onmouseleave = () => (tip.hidden = true);
  frame.onmousemove = (event) => {
    const edge = edgeUnder(event);
    tip.hidden = edge === undefined;
    if (tip.hidden) return;
    tip.textContent = event.target.closest("svg").textOf(edge);
    const { left, top, width } = frame.getBoundingClientRect();
    tip.style.left = `${Math.max(0, Math.min(event.clientX - left - tip.offsetWidth / 2, width - tip.offsetWidth))}px`;
    tip.style.top = `${event.clientY - top - tip.offsetHeight - 14}px`;
  };
  frame.onclick = (event) => {
    const number = edgeUnder(event);
    if (number !== undefined) setTriggerValue("picked", { kind: "edge", number });
  };
  return () => {
    frame.sliders.disconnect();
    frame.remove();
  };
}
