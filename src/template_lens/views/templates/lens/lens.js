// The variant on show, the word that is pointed at or kept, and the keys.
class Lens {
  constructor(root) {
    this.root = root;
    this.panes = this.all(".tl-pane").map((pane) => new Pane(pane));
    this.isAligned = "aligned" in root.dataset;
    this.slider = this.one(".tl-switch input");
    this.count = Number(this.slider.max) + 1;
    this.inspector = this.one(".tl-inspector");
    this.variant = 0;
    // The place is the last word that was kept. It outlasts letting go, and a reload.
    this.pointed = this.kept = this.place = null;
    this.marked = [];
    // A page of our own takes keys anywhere. In a notebook they are the notebook's, until a click.
    this.ownsPage = document.documentElement.classList.contains("tl-document");
    this.stops = {
      miss: this.stopsAt(({ misses }) => this.missedVariants(misses)),
      doubt: this.stopsAt(({ doubt }) => (doubt ? [undefined] : [])),
    };
    // These parts wait for the script, which an untrusted notebook does not run.
    for (const part of this.all(".tl-switch, .tl-scripted")) part.hidden = false;
    for (const button of this.all("[data-next]")) button.hidden = !this.stops[button.dataset.next].length;
    this.one(".tl-miss-keys").hidden = !this.stops.miss.length;
    this.recall();
    this.listen();
  }

  one(selector) { return this.root.querySelector(selector); }

  all(selector) { return [...this.root.querySelectorAll(selector)]; }

  paneOf(item) { return this.panes.find((pane) => pane.root.contains(item)) ?? this.panes[0]; }

  missedVariants(misses = []) {
    return misses.flatMap((miss, at) => (at && at < this.count && ERRORS.includes(miss) ? [at] : []));
  }

  placeOf(item) {
    return { pane: this.panes.indexOf(this.paneOf(item)), index: Number(item.dataset.word) };
  }

  // Reading order: word by word where the panes have the same words, and else pane by pane.
  rank({ pane, index, variant = 0 }) {
    return (this.isAligned ? index * this.panes.length + pane : pane * 1e7 + index) * this.count + variant;
  }

  // A word has a stop for each variant that `variantsOf` gives it.
  stopsAt(variantsOf) {
    const stops = this.panes.flatMap(({ data }, pane) =>
      data.words.flatMap((word, index) => variantsOf(word).map((variant) => ({ pane, index, variant }))));
    return stops.sort((a, b) => this.rank(a) - this.rank(b));
  }

  remember() {
    if (!this.ownsPage) return;
    const state = {
      variant: this.variant,
      place: this.place,
      isKept: Boolean(this.kept?.dataset.word),
      typed: this.panes.map((pane) => pane.isTyped),
      open: this.all("details").map((each) => each.open),
    };
    try {
      history.replaceState(state, "");
    } catch {} // A frame may forbid it.
  }

  // The browser itself scrolls back, once all is unfolded as it was.
  recall() {
    const { variant = 0, place = null, isKept, typed, open } = (this.ownsPage && history.state) || {};
    this.all("details").forEach((each, at) => { each.open = open?.[at] ?? each.open; });
    this.panes.forEach((pane, at) => typed?.[at] && pane.toggleTyped());
    this.place = place && this.panes[place.pane]?.words[place.index] ? place : null;
    this.showVariant(variant < this.count ? variant : 0);
    if (isKept && this.place) this.keep(this.panes[place.pane].words[place.index][0] ?? null, false);
  }

  listen() {
    const on = (name, handler, options) => this.root.addEventListener(name, handler, options);
    const itemAt = (node) => node.closest(".tl-word, .tl-slot, .tl-node");
    // Not mouseover: that also fires when the keyboard scrolls a word under a resting pointer.
    on("mousemove", ({ target }) => this.hover(itemAt(target), target));
    on("mouseleave", () => this.point(this.kept));
    // The details grow when a word is kept, so a click keeps it only once the button is up.
    let isPressing = false;
    on("mousedown", () => { isPressing = true; setTimeout(() => { isPressing = false; }); });
    on("focusin", ({ target }) => !isPressing && itemAt(target) && this.keep(itemAt(target)));
    on("click", ({ target }) => this.onClick(target, itemAt(target)));
    on("toggle", () => { this.drawArrows(); this.remember(); }, { capture: true });
    on("scroll", () => this.drawArrows(), { capture: true });
    (this.ownsPage ? document : this.root).addEventListener("keydown", (event) => this.onKey(event));
    this.slider.addEventListener("input", () => this.showVariant(this.slider.valueAsNumber));
    new ResizeObserver(() => this.drawArrows()).observe(this.one(".tl-panes"));
  }

  // Between two words the last one stays, so that the details do not flicker.
  hover(item, target) {
    if (!item && target.closest(".tl-stage, .tl-graph")) return;
    const next = item ?? this.kept ?? (target.closest(".tl-inspector") ? this.pointed : null);
    if (next !== this.pointed) this.point(next);
  }

  onClick(target, item) {
    if (item) return item.closest(".tl-stage") ? this.reveal(item) : this.keep(item);
    const button = target.closest("button");
    const { step, next, go, variant, letGo, typed } = button?.dataset ?? {};
    const pane = Number(button?.closest("[data-pane]")?.dataset.pane ?? 0);
    if (step) this.step(Number(step));
    else if (next) this.jump(next, 1);
    else if (go) this.goTo({ pane, index: Number(go), variant: variant && Number(variant) });
    else if (typed) this.toggleTyped(this.paneOf(button));
    else if (variant) this.chooseFill(Number(variant));
    else if (letGo) this.letGo();
  }

  // The details are drawn anew, so the focus moves to the new button of that fill.
  chooseFill(variant) {
    // Of two runs, one may have more variants than the control reaches.
    if (variant < this.count) this.showVariant(variant);
    this.inspector.querySelector(".tl-current")?.focus({ preventScroll: true });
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
    const anywhere = {
      "]": () => this.step(1),
      "[": () => this.step(-1),
      n: () => this.jump("miss", 1),
      p: () => this.jump("miss", -1),
      d: () => this.jump("doubt", 1),
      Escape: this.pointed && (() => this.letGo()),
    }[key];
    if (anywhere || target === this.slider) return anywhere;
    const { pane, index } = this.place ?? { pane: 0, index: -1 };
    const { words } = this.panes[pane];
    const ends = target.dataset.word ? { Home: () => words, End: () => words.toReversed() } : {};
    const onward = {
      ArrowLeft: () => words.slice(0, Math.max(1, index)).reverse(),
      ArrowRight: () => words.slice(index + 1),
      ...ends,
    }[key];
    const next = onward?.().find((parts) => parts.length)?.[0];
    return next && (() => this.reveal(next));
  }

  step(by) {
    this.showVariant((this.variant + by + this.count) % this.count);
  }

  jump(kind, by) {
    const stops = by > 0 ? this.stops[kind] : this.stops[kind].toReversed();
    const variant = kind === "miss" ? this.variant : 0;
    const from = this.place ? this.rank({ ...this.place, variant }) : -by * Infinity;
    const stop = stops.find((each) => (this.rank(each) - from) * by > 0) ?? stops[0];
    if (!stop) return;
    this.goTo(stop);
    this.one(".tl-here").textContent = `${kind} ${this.stops[kind].indexOf(stop) + 1} of ${stops.length}`;
  }

  // Unless a variant is given, a missed word is shown in one in which it is missed.
  goTo({ pane: at, index, variant }) {
    const pane = this.panes[at];
    if (!pane.words[index].length) this.toggleTyped(pane);
    const missed = this.missedVariants(pane.data.words[index].misses);
    this.showVariant(variant ?? (missed.includes(this.variant) ? this.variant : missed[0] ?? this.variant));
    if (pane.words[index].length) this.reveal(pane.words[index][0], "center");
  }

  toggleTyped(pane) {
    const index = pane.root.contains(this.kept) && this.kept.dataset.word;
    this.keep(null);
    pane.toggleTyped();
    this.keep(pane.words[index]?.[0] ?? null, false);
    this.remember();
  }

  reveal(item, block = "nearest") {
    item.closest("details")?.setAttribute("open", "");
    if (!item.hasAttribute("tabindex")) item.tabIndex = -1;
    item.focus({ preventScroll: true });
    this.keep(item);
    item.scrollIntoView({ block: this.isClear(item) ? "nearest" : block, inline: "nearest" });
    this.uncover(item);
  }

  // The part of the screen that neither the controls nor a strip of details can cover.
  clearing() {
    const isStrip = getComputedStyle(this.inspector).position === "sticky";
    const bottom = innerHeight - (isStrip ? this.inspector.offsetHeight : 0);
    return { top: this.one(".tl-switch").offsetHeight + 8, bottom: bottom - 12 };
  }

  isClear(item) {
    const [box, { top, bottom }] = [item.getBoundingClientRect(), this.clearing()];
    return box.top >= top && box.bottom <= bottom;
  }

  uncover(item) {
    const covered = item.getBoundingClientRect().bottom - this.clearing().bottom;
    if (covered > 0 && item.closest(".tl-stage")) scrollBy(0, covered);
  }

  keep(item, mayScroll = true) {
    if (item === this.kept && item === this.pointed) return;
    this.kept?.classList.remove("tl-kept");
    this.kept = item;
    item?.classList.add("tl-kept");
    if (item?.dataset.word) this.place = this.placeOf(item);
    this.inspector.classList.toggle("tl-keeping", Boolean(item));
    this.point(item);
    this.remember();
    // Tab has scrolled the word into view by the next frame, perhaps under the strip.
    if (item && mayScroll) requestAnimationFrame(() => item === this.kept && this.uncover(item));
  }

  letGo() {
    if (this.root.contains(document.activeElement)) this.root.focus({ preventScroll: true });
    this.keep(null);
  }

  showVariant(variant) {
    const name = variant ? `Variant ${variant} of ${this.count - 1}` : "Original";
    const watched = this.kept && this.isClear(this.kept) && this.kept.getBoundingClientRect().top;
    this.variant = this.slider.value = variant;
    this.slider.setAttribute("aria-valuetext", name);
    this.one(".tl-switch output").textContent = name;
    this.root.classList.toggle("tl-varied", variant > 0);
    // Each variant has a question of its own, in which a slot that was kept is kept again.
    const slot = this.all(".tl-slot").indexOf(this.kept);
    for (const pane of this.panes) pane.show(variant);
    if (slot >= 0) this.keep(this.all(".tl-slot")[slot] ?? null, false);
    const misses = this.all(".tl-word.tl-missed").length;
    this.one(".tl-here").textContent = misses ? `${misses} ${misses === 1 ? "miss" : "misses"} here` : "";
    // Other fills move the text. A kept word far down a long answer must not drift out of view.
    if (watched && this.kept && !this.isClear(this.kept)) scrollBy(0, this.kept.getBoundingClientRect().top - watched);
    this.point(this.kept ?? (this.pointed?.isConnected ? this.pointed : null));
    this.remember();
  }

  point(target) {
    for (const part of this.marked) part.classList.remove("tl-lit", "tl-pointed");
    this.marked = [];
    this.pointed = target;
    if (target) this.light(target);
    this.describe(target);
    this.drawArrows();
  }

  mark(parts, name) {
    for (const part of parts) part.classList.add(name);
    this.marked = this.marked.concat(parts);
  }

  light(target) {
    const pane = this.paneOf(target);
    const { word, slot } = target.dataset;
    this.mark(pane.linkedTo(target), "tl-lit");
    this.mark(word && this.isAligned ? this.panes.flatMap((each) => each.words[word]) : [target], "tl-pointed");
    const level = target.dataset.level ?? (pane.data.words[word] ?? pane.data.slots[slot]).level;
    const levels = level && this.one(".tl-levels");
    if (!levels) return;
    const among = (selector) => [...levels.querySelectorAll(selector)];
    this.mark(among(`[data-level="${level}"], [data-row="${level}"]`), "tl-pointed");
    for (const link of among(`.tl-link[data-target="${level}"]`)) {
      this.mark([link, ...among(`[data-level="${link.dataset.source}"]`)], "tl-lit");
    }
  }

  describe(target) {
    const pane = this.paneOf(target);
    const { word, slot } = target?.dataset ?? {};
    let parts = [];
    if (word) parts = wordDetails(pane, word, this.variant, this.isAligned ? this.panes : [pane]);
    if (slot) parts = slotDetails(pane, target, this.variant);
    if (parts.length && target === this.kept) {
      const button = Object.assign(element("button", "Let go"), { type: "button" });
      button.dataset.letGo = "kept";
      parts[0].prepend(button);
    }
    this.inspector.hidden = !parts.length;
    this.inspector.dataset.pane = this.panes.indexOf(pane);
    this.inspector.replaceChildren(element("div", parts, "tl-details"));
  }

  drawArrows() {
    for (const pane of this.panes) drawArrows(pane, this.pointed);
  }
}

function start() {
  const own = document.currentScript?.parentElement?.querySelectorAll(".tl-lens") ?? [];
  for (const root of [...own, ...document.querySelectorAll(".tl-lens")]) {
    root.templateLens ??= new Lens(root);
  }
}

start();
// Some notebooks run the script before they attach its output. But while a page is loading, a timer
// could find a later result that is only half there.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else setTimeout(start);
