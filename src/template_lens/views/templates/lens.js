(() => {
  "use strict";

  function element(tag, text = "", className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }

  function shape(tag, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  }

  // A word that is the same in every variant carries one fill.
  const fillOf = (item, variant) => item.fills[variant] ?? item.fills[0];

  class Lens {
    constructor(root) {
      this.root = root;
      this.data = JSON.parse(root.dataset.lens);
      this.words = this.all(".tl-word");
      this.slots = this.all(".tl-slot");
      this.slider = this.one(".tl-switch input");
      this.variant = 0;
      this.pointed = null;
      // These parts wait for the script, which an untrusted notebook does not run.
      for (const part of this.all(".tl-switch, .tl-inspector")) part.hidden = false;
      for (const word of this.words) word.removeAttribute("title");
      this.listen();
      this.showVariant(0);
    }

    one(selector) { return this.root.querySelector(selector); }

    all(selector) { return [...this.root.querySelectorAll(selector)]; }

    itemAt(node) {
      const item = node?.closest?.(".tl-word, .tl-slot, .tl-node");
      return item && this.root.contains(item) ? item : null;
    }

    listen() {
      const on = (name, handler) => this.root.addEventListener(name, handler);
      const focused = () => this.itemAt(this.root.getRootNode().activeElement);
      // Not mouseover: that also fires when the keyboard scrolls a word under a resting pointer.
      on("mousemove", (event) => {
        const item = this.itemAt(event.target) ?? focused();
        if (item !== this.pointed) this.point(item);
      });
      on("mouseleave", () => this.point(focused()));
      on("focusin", (event) => this.point(this.itemAt(event.target)));
      on("focusout", () => this.point(null));
      on("keydown", (event) => this.onKey(event));
      this.slider.addEventListener("input", () => this.showVariant(this.slider.valueAsNumber));
      for (const button of this.all("[data-step]")) {
        button.addEventListener("click", () => this.step(Number(button.dataset.step)));
      }
      new ResizeObserver(() => this.drawArrows()).observe(this.one(".tl-stage"));
    }

    onKey(event) {
      const action = this.actionFor(event);
      // AltGr, which some keyboards need for a bracket, shows as Ctrl and Alt together.
      const isBracket = "[]".includes(event.key);
      if (!action || event.metaKey || ((event.ctrlKey || event.altKey) && !isBracket)) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    }

    actionFor({ key, target }) {
      if (key === "[" || key === "]") return () => this.step(key === "]" ? 1 : -1);
      if (key === "Escape" && this.pointed) return () => { target.blur(); this.point(null); };
      const index = this.words.indexOf(target);
      const last = this.words.length - 1;
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last }[key];
      return index >= 0 && next !== undefined ? () => this.words[next]?.focus() : null;
    }

    step(by) {
      const count = this.data.prompts.length;
      this.showVariant((this.variant + by + count) % count);
    }

    showVariant(variant) {
      const others = this.data.prompts.length - 1;
      const name = variant ? `Variant ${variant} of ${others}` : "Original";
      this.variant = this.slider.value = variant;
      this.slider.setAttribute("aria-valuetext", name);
      this.one(".tl-switch output").textContent = name;
      this.root.classList.toggle("tl-original", variant === 0);
      this.all(".tl-prompt > span").forEach((piece, index) => {
        piece.textContent = this.data.prompts[variant][index];
      });
      this.words.forEach((word, index) => {
        const item = this.data.words[index];
        const fill = fillOf(item, variant);
        word.textContent = fill.trimStart();
        word.previousSibling.textContent = fill.slice(0, fill.length - word.textContent.length);
        word.classList.toggle("tl-missed", item.right?.[variant] === false);
      });
      this.point(this.pointed);
    }

    point(target) {
      this.pointed = target;
      for (const part of this.all(".tl-lit, .tl-pointed")) {
        part.classList.remove("tl-lit", "tl-pointed");
      }
      const { word, slot, level } = target?.dataset ?? {};
      const item = this.data.words[word] ?? this.data.slots[slot];
      const linked = target ? this.linkedTo(target) : [];
      for (const part of linked) part.classList.add("tl-lit");
      target?.classList.add("tl-pointed");
      this.root.classList.toggle("tl-linking", linked.length > 0 && Boolean(this.one(".tl-graph")));
      this.markLevel(level ?? item?.level);
      this.describe(item);
      this.drawArrows();
    }

    // A word lights what it depends on, a slot the words that depend on it, a level its members.
    linkedTo(target) {
      const { word, slot, level } = target.dataset;
      const words = (test) => this.words.filter((_, at) => test(this.data.words[at], at));
      const slots = (test) => this.slots.filter((part) => test(Number(part.dataset.slot)));
      if (word !== undefined) {
        const item = this.data.words[word];
        return [
          ...words((_, at) => item.sources?.includes(at)),
          ...slots((at) => item.slots?.includes(at)),
        ];
      }
      if (slot !== undefined) {
        return [
          ...words((item) => item.slots?.includes(Number(slot))),
          ...slots((at) => at === Number(slot)).filter((part) => part !== target),
        ];
      }
      return [
        ...words((item) => item.level === Number(level)),
        ...slots((at) => this.data.slots[at].level === Number(level)),
      ];
    }

    markLevel(level) {
      if (!level) return;
      for (const part of this.all(`[data-level="${level}"], [data-row="${level}"]`)) {
        part.classList.add("tl-pointed");
      }
      for (const link of this.all(`.tl-link[data-target="${level}"]`)) {
        link.classList.add("tl-lit");
        this.one(`[data-level="${link.dataset.source}"]`).classList.add("tl-lit");
      }
    }

    describe(item) {
      const details = this.one(".tl-details");
      this.one(".tl-hint").hidden = Boolean(item);
      details.replaceChildren();
      if (!item) return;
      const title = element("p");
      title.append(element("b", fillOf(item, this.variant).trim()));
      title.append(element("span", item.kind, "tl-muted"));
      const facts = element("dl");
      for (const [name, value] of item.facts) {
        facts.appendChild(element("div")).append(element("dt", name), element("dd", value));
      }
      details.append(title, facts, this.fills(item));
    }

    fills(item) {
      if (item.fills.length === 1) return element("p", "The same in every variant.", "tl-muted");
      const list = element("div", "", "tl-fills");
      item.fills.forEach((fill, variant) => {
        const chip = list.appendChild(element("span", fill.trim()));
        chip.classList.toggle("tl-current", variant === this.variant);
        chip.classList.toggle("tl-missed", item.right?.[variant] === false);
      });
      return list;
    }

    drawArrows() {
      const canvas = this.one(".tl-arrows");
      canvas.replaceChildren();
      if (this.pointed?.dataset.word === undefined) return;
      const origin = canvas.getBoundingClientRect();
      const place = (part) => {
        const box = part.getClientRects()[0] ?? origin;
        const x = box.left + box.width / 2 - origin.left;
        return { x, top: box.top - origin.top - 2, bottom: box.bottom - origin.top + 2 };
      };
      const to = place(this.pointed);
      const sources = this.all(".tl-word.tl-lit");
      // A slot that stands in several places gets one arrow, from the last.
      const slots = new Map(this.all(".tl-slot.tl-lit").map((part) => [part.dataset.slot, part]));
      for (const part of [...slots.values(), ...sources]) {
        const kind = sources.includes(part) ? "tl-from-source" : "tl-from-slot";
        canvas.append(shape("path", { d: curve(place(part), to), class: kind }));
      }
      if (canvas.firstChild) canvas.append(shape("circle", { cx: to.x, cy: to.top, r: 3.5 }));
    }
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

  function start() {
    const own = document.currentScript?.parentElement?.querySelectorAll(".tl-lens") ?? [];
    for (const root of [...own, ...document.querySelectorAll(".tl-lens")]) {
      root.templateLens ??= new Lens(root);
    }
  }

  start();
  // Some notebooks run the script before they attach its output.
  setTimeout(start);
})();
