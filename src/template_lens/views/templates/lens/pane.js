// One result's question and answer on the page.
const ERRORS = ["stale", "wrong"];

class Pane {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.dataset.result);
    this.changing = this.indices((word) => word.fills.length > 1 || word.misses);
    this.variant = 0;
    this.isTyped = false;
    this.collect();
  }

  all(selector) { return [...this.root.querySelectorAll(selector)]; }

  // A word may have several elements, or none: a typeset formula does not show its braces.
  collect() {
    this.words = this.data.words.map(() => []);
    for (const part of this.all(".tl-word")) this.words[part.dataset.word].push(part);
  }

  indices(test) {
    return this.data.words.flatMap((word, index) => (test(word) ? [index] : []));
  }

  fill(index, variant) {
    const { fills } = this.data.words[index];
    return (fills[variant] ?? fills[0]).trim();
  }

  show(variant) {
    if (variant !== this.variant) {
      const question = this.all("template.tl-question")[variant].content.cloneNode(true);
      this.all(".tl-prompt")[0].replaceChildren(question);
    }
    this.variant = variant;
    for (const index of this.changing) {
      const word = this.data.words[index];
      for (const part of this.words[index]) {
        if (word.fills.length > 1) setFill(part, word, variant);
        if (word.misses?.some(Boolean)) markMiss(part, word, variant);
      }
    }
  }

  // Each passage changes places with its other form, which waits in a template.
  toggleTyped() {
    for (const other of this.all("template.tl-other")) {
      const shown = other.previousElementSibling.firstChild;
      shown.replaceWith(other.content);
      other.content.append(shown);
    }
    this.isTyped = !this.isTyped;
    this.all("[data-typed]")[0]?.setAttribute("aria-pressed", this.isTyped);
    this.collect();
    this.show(this.variant);
  }

  // A word lights what it depends on, a slot the words that depend on it, a level its members.
  linkedTo(target) {
    const { word, slot, level } = target.dataset;
    const words = (indices) => indices.flatMap((index) => this.words[index]);
    const slots = (test) => this.all(".tl-slot").filter((each) => each !== target && test(+each.dataset.slot));
    if (word) {
      const item = this.data.words[word];
      return [...words(item.sources ?? []), ...slots((at) => item.slots?.includes(at))];
    }
    if (slot) return [...words(this.usersOf(slot)), ...slots((at) => at === +slot)];
    return [
      ...words(this.indices((item) => item.level === +level)),
      ...slots((at) => this.data.slots[at].level === +level),
    ];
  }

  usersOf(slot) { return this.indices((item) => item.slots?.includes(+slot)); }
}

// Inside a formula, each fill was typeset and escaped when the page was written.
function setFill(target, word, variant) {
  if (target.dataset.fills) target.innerHTML = JSON.parse(target.dataset.fills)[variant];
  else if (target.firstChild) target.firstChild.data = word.fills[variant];
  else target.append(word.fills[variant]);
}

function markMiss(target, word, variant) {
  const miss = word.misses?.[variant];
  target.classList.toggle("tl-missed", ERRORS.includes(miss));
  target.classList.toggle("tl-reworded", miss === "reworded");
  if (miss) target.dataset.wrote = word.written[variant];
  else delete target.dataset.wrote;
}
