// One result's question and answer on the page.
const ERRORS = ["stale", "wrong", "unknown"];

class Pane {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.dataset.result);
    this.words = [...root.querySelectorAll(".tl-word")];
    this.slots = [...root.querySelectorAll(".tl-slot")];
    this.questions = root.querySelectorAll("template");
    this.changing = this.indices((word) => word.fills || word.misses);
    for (const word of root.querySelectorAll(".tl-word[title]")) word.removeAttribute("title");
  }

  indices(test) {
    return this.data.words.flatMap((word, index) => (test(word) ? [index] : []));
  }

  fill(index, variant) {
    return (this.data.words[index].fills?.[variant] ?? this.words[index].textContent).trim();
  }

  missedIn(index, variant) {
    return ERRORS.includes(this.data.words[index].misses?.[variant]);
  }

  show(variant) {
    this.showQuestion(variant);
    for (const index of this.changing) {
      const word = this.data.words[index];
      if (word.fills) setText(this.words[index], word.fills[variant]);
      if (word.misses?.some(Boolean)) markMiss(this.words[index], word, variant);
    }
  }

  // The slots stay the same elements, so that one which is kept stays kept.
  showQuestion(variant) {
    const focused = this.slots.find((slot) => slot.matches(":focus"));
    const question = this.questions[variant].content.cloneNode(true);
    question.querySelectorAll(".tl-slot").forEach((slot, at) => {
      this.slots[at].textContent = slot.textContent;
      slot.replaceWith(this.slots[at]);
    });
    this.root.querySelector(".tl-prompt").replaceChildren(question);
    focused?.focus({ preventScroll: true });
  }

  // A word lights what it depends on, a slot the words that depend on it, a level its members.
  linkedTo(target) {
    const { word, slot, level } = target.dataset;
    const words = (test) => this.indices(test).map((index) => this.words[index]);
    const slots = (test) => this.slots.filter((each) => each !== target && test(+each.dataset.slot));
    if (word) {
      const item = this.data.words[word];
      const sources = (item.sources ?? []).map((index) => this.words[index]);
      return [...sources, ...slots((at) => item.slots?.includes(at))];
    }
    if (slot) return [...words((item) => item.slots?.includes(+slot)), ...slots((at) => at === +slot)];
    return [
      ...words((item) => item.level === +level),
      ...slots((at) => this.data.slots[at].level === +level),
    ];
  }
}

// Changing a text node costs less layout than replacing it.
function setText(target, text) {
  if (target.firstChild) target.firstChild.data = text;
  else target.append(text);
}

// Puts what the model wrote beside the wanted word.
function markMiss(target, word, variant) {
  const miss = word.misses?.[variant];
  target.classList.toggle("tl-missed", ERRORS.includes(miss));
  target.classList.toggle("tl-reworded", miss === "reworded");
  if (!miss) delete target.dataset.wrote;
  else target.dataset.wrote = `${miss === "reworded" ? "≈" : "✗"} ${word.written?.[variant] ?? ""}`.trim();
}
