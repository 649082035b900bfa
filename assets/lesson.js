// Brings a step of the lesson to life. Python made its HTML, in which all text is escaped.

function mark(guess, chosen) {
  const buttons = [...guess.querySelectorAll("button")];
  const right = buttons.find(({ dataset }) => dataset.right === "1");
  for (const button of buttons) button.disabled = true;
  right.classList.add("gi-right");
  if (chosen && chosen !== right) chosen.classList.add("gi-wrong");
  const verdict = !chosen ? "" : chosen === right ? "✓ You were right. " : `✗ You said “${chosen.textContent}”. `;
  guess.querySelector(".gi-marked").textContent = `${verdict}The answer: ${right.textContent}.`;
  guess.classList.add("gi-open");
  guess.closest(".gi-scene").classList.add("gi-open");
}

function showFrame(frames) {
  const [slider, states] = [frames.querySelector("input"), [...frames.querySelectorAll(".gi-frame")]];
  states.forEach((state, place) => (state.hidden = place !== slider.valueAsNumber));
  const { name } = states[slider.valueAsNumber].dataset;
  frames.querySelector("label b").textContent = name;
  slider.setAttribute("aria-valuetext", name);
}

function showLanding(landing) {
  const [sliders, strip] = [[...landing.querySelectorAll("input")], landing.querySelector(".gi-strip")];
  for (const slider of sliders) slider.parentNode.querySelector("label b").textContent = `${slider.value}%`;
  drawStrip(strip, JSON.parse(strip.dataset.strip), sliders.map((slider) => slider.valueAsNumber));
}

function light(pair, edge) {
  for (const each of pair.querySelectorAll("[data-edge]")) each.classList.toggle("gi-lit", each.dataset.edge === edge);
  const line = pair.querySelector(".gi-sentences .gi-lit");
  const list = line.parentNode;
  if (line.offsetTop < list.scrollTop || line.offsetTop + line.offsetHeight > list.scrollTop + list.clientHeight) {
    list.scrollTop = line.offsetTop - list.clientHeight / 2;
  }
}

function build(html) {
  const step = element("div", "gi-lesson");
  step.innerHTML = html;
  step.onclick = ({ target }) => {
    const pair = target.closest(".gi-pair:has(.gi-sentences)");
    if (target.matches(".gi-options button")) mark(target.closest(".gi-guess"), target);
    else if (target.matches(".gi-skip")) mark(step.querySelector(".gi-guess"));
    else if (pair && target.dataset.edge) light(pair, target.dataset.edge);
  };
  step.oninput = () => {
    step.querySelectorAll(".gi-frames").forEach(showFrame);
    step.querySelectorAll(".gi-landing").forEach(showLanding);
  };
  step.oninput();
  return step;
}

export default function ({ data: bytes, parentElement }) {
  const { step: key, html, is_on_tour } = decoded(bytes);
  // Kept for the whole visit, so that a step is as it was left, guess and sliders included.
  const step = ((window.graphInsightSteps ??= {})[key] ??= build(html));
  parentElement.dataset.step = key;
  parentElement.classList.toggle("gi-touring", is_on_tour);
  if (step.parentNode !== parentElement) {
    parentElement.querySelector(".gi-lesson")?.remove();
    parentElement.append(step);
    const lit = step.querySelector(".gi-large .gi-lit");
    if (lit) light(lit.closest(".gi-pair"), lit.dataset.edge);
  }
}
