// Lines to a word from its sources and its slots.
function drawArrows(pane, word) {
  const canvas = pane.root.querySelector(".tl-arrows");
  canvas.replaceChildren();
  if (!word?.dataset.word || !pane.root.contains(word) || isFolded(word)) return;
  const linked = pane.linkedTo(word).filter((part) => !isFolded(part));
  if (!linked.length) return;
  const origin = canvas.getBoundingClientRect();
  const place = (part) => {
    const box = part.getClientRects()[0] ?? origin;
    const x = box.left + box.width / 2 - origin.left;
    return { x, top: box.top - origin.top - 2, bottom: box.bottom - origin.top + 2 };
  };
  const to = place(word);
  // A slot that stands in several places gets one line, from the last.
  const ends = new Map(linked.map((part) => [part.dataset.slot ?? part, part]));
  const lines = [...ends.values()]
    .map((part) => ({ from: place(part), kind: part.dataset.slot ? "tl-from-slot" : "tl-from-source" }))
    // A line from off the screen would only strike through the text.
    .filter(({ from }) => to.top - from.bottom < innerHeight * 0.7)
    .map(({ from, kind }) => shape("path", { d: curve(from, to), class: kind }));
  if (lines.length) canvas.append(...lines, shape("circle", { cx: to.x, cy: to.top, r: 3.5 }));
}

function isFolded(part) {
  return Boolean(part.closest("details:not([open])"));
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// An arch within one line, and a bend from an earlier line.
function curve(from, to) {
  if (from.bottom > to.top + 8) {
    const peak = to.top - Math.min(16, 6 + Math.abs(to.x - from.x) / 12);
    return `M${from.x} ${from.top} C${from.x} ${peak} ${to.x} ${peak} ${to.x} ${to.top}`;
  }
  const pull = Math.max(12, (to.top - from.bottom) / 2);
  const bend = `${from.x} ${from.bottom + pull} ${to.x} ${to.top - pull}`;
  return `M${from.x} ${from.bottom} C${bend} ${to.x} ${to.top}`;
}
