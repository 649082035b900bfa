// A description's sentences, to be moved, flipped and removed. Python keeps the history.

const PAGE = 10;

function createEditor(parent) {
  const frame = parent.appendChild(element("div", "frame"));
  const [head, list, tail] = [element("div", "end", "HEAD · drop here to put it first"), element("div", "list"), element("div", "end tail", "TAIL · drop here to put it last")];
  frame.append(head, list, tail);
  list.tabIndex = 0;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "The description's sentences");
  const editor = { frame, head, list, tail, tools: element("span", "tools") };
  const actions = {
    First: () => moveTo(editor, 0),
    Last: () => moveTo(editor, list.children.length - 1),
    Flip: () => editor.send(`flip-${editor.chosen.dataset.edge}`),
    Remove: () => editor.send(`remove-${editor.chosen.dataset.edge}`),
  };
  for (const [name, onclick] of Object.entries(actions)) {
    editor.tools.append(Object.assign(element("button", "", name), { onclick, tabIndex: -1 }));
  }
  list.onclick = ({ target }) => target.closest(".row") && choose(editor, target.closest(".row"));
  list.onkeydown = (event) => onKey(editor, event, actions);
  list.onblur = () => editor.isHeld && fill(editor);
  followDrags(editor);
  return editor;
}

const placeOf = (row) => [...row.parentNode.children].indexOf(row);

function choose(editor, row) {
  editor.chosen?.setAttribute("aria-selected", false);
  (editor.chosen = row).setAttribute("aria-selected", true);
  editor.list.setAttribute("aria-activedescendant", row.id);
  if (editor.tools.parentNode !== row) row.append(editor.tools);
}

// Only the list scrolls, and never the page.
function reveal({ list, chosen }) {
  const [top, bottom] = [chosen.offsetTop, chosen.offsetTop + chosen.offsetHeight];
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, bottom - list.clientHeight));
}

function show(editor, place) {
  const { list, chosen } = editor;
  chosen.remove();
  list.insertBefore(chosen, list.children[place] ?? null);
  reveal(editor);
}

function moveTo(editor, place) {
  const { edge, place: before } = editor.chosen.dataset;
  show(editor, place);
  if (place !== Number(before)) editor.send(`move-${edge}-${place}`);
}

function onKey(editor, event, actions) {
  const [now, last] = [placeOf(editor.chosen), editor.list.children.length - 1];
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -last, End: last };
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key !== "z" && (event.ctrlKey || event.metaKey || event.altKey)) return;
  if (key in steps) {
    const place = Math.max(0, Math.min(last, now + steps[key]));
    if (editor.isHeld) show(editor, place);
    else choose(editor, editor.list.children[place]);
    reveal(editor);
  } else if (key === " " || key === "Enter") {
    editor.isHeld = editor.chosen.classList.toggle("held");
    if (!editor.isHeld) moveTo(editor, now);
  } else if (key === "Escape") fill(editor);
  else if (key === "f") actions.Flip();
  else if (key === "Delete" || key === "Backspace") actions.Remove();
  else if (key === "z") editor.send("undo");
  else return;
  event.preventDefault();
  event.stopPropagation(); // the page has keys of its own
}

function followDrags(editor) {
  const { frame, list, head, tail } = editor;
  const mark = (target) => {
    frame.querySelector(".over")?.classList.remove("over");
    target?.classList.add("over");
  };
  frame.ondragstart = (event) => {
    editor.dragged = event.target.closest?.(".row");
    event.dataTransfer.setData("text/plain", ""); // or Firefox starts no drag
  };
  frame.ondragover = (event) => {
    if (!editor.dragged) return;
    event.preventDefault();
    mark(event.target.closest(".row, .end"));
  };
  frame.ondragend = () => mark((editor.dragged = null));
  frame.ondrop = (event) => {
    event.preventDefault();
    const [target, row] = [event.target.closest(".row, .end"), editor.dragged];
    if (!target || !row) return;
    const before = target === head ? 0 : target === tail ? list.children.length : placeOf(target);
    choose(editor, row);
    moveTo(editor, before - (before > placeOf(row)));
    frame.ondragend();
  };
}

function fill(editor) {
  const { list, chosen } = editor;
  const rows = editor.rows.map(([edge, text, kind], place) => {
    const row = Object.assign(element("div", `row ${kind}`), { id: `edge-${edge}`, draggable: true });
    row.setAttribute("role", "option");
    Object.assign(row.dataset, { edge, place });
    row.append(element("span", "place", place + 1), element("span", "text", text));
    return row;
  });
  const was = chosen && (rows.find(({ id }) => id === chosen.id) ?? rows[Math.min(chosen.dataset.place, rows.length - 1)]);
  const scrolled = list.scrollTop;
  editor.isHeld = false;
  list.replaceChildren(...rows);
  choose(editor, was ?? list.querySelector(".lit") ?? rows[0]);
  list.scrollTop = chosen ? scrolled : editor.chosen.offsetTop - list.clientHeight / 2;
  reveal(editor);
}

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const editor = (parentElement.editor ??= createEditor(parentElement));
  const { rows } = decoded(bytes);
  editor.send = (edit) => setTriggerValue("picked", { edit, at: Date.now() });
  // An answer that arrives must not take a sentence out of the hand that is moving it.
  const isNew = String(rows.map((row) => row.slice(0, 2))) !== String(editor.rows?.map((row) => row.slice(0, 2)));
  editor.rows = rows;
  if (isNew || !(editor.isHeld || editor.dragged)) fill(editor);
  return () => {
    editor.frame.remove();
    delete parentElement.editor;
  };
}
