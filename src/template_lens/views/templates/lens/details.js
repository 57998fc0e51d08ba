// The details of a word or a slot, in the variant on show. A fact is [name, value, what it means].
function element(tag, content = "", className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...[content].flat());
  return made;
}

// Users' text is set apart, so that its direction cannot reorder what stands around it.
const apart = (text) => element("bdi", text);
const variantName = (variant) => (variant ? `variant ${variant}` : "the original");

// `readers` are the panes that have this very word, each with a model of its own.
function wordDetails(pane, index, variant, readers) {
  const word = pane.data.words[index];
  const kind = word.role === "markup" ? "markup" : word.role ? `${word.role} content` : "template";
  const ofEach = (describe) => readers.flatMap((reader) => [
    readers.length > 1 ? element("h4", reader.data.label) : "",
    ...describe(reader),
  ]);
  return [
    title(pane.fill(index, variant), kind),
    facts(textFacts(pane, word, variant)),
    ...ofEach((reader) => [facts(writingFacts(reader, index, variant))]),
    ...ofEach((reader) => [
      fills(reader.data.words[index], variant),
      facts([...linkFacts(reader, index, variant), ...numberFacts(reader, index)]),
    ]),
  ];
}

function slotDetails(pane, target, variant) {
  const slot = pane.data.slots[target.dataset.slot];
  const users = pane.usersOf(target.dataset.slot).length;
  const known = [["changes", `${users} ${users === 1 ? "word" : "words"} of the answer`]];
  if (slot.places) known.push(["", slot.places]);
  return [title(slot.fills[variant], slot.name), facts(known), fills(slot, variant)];
}

function* textFacts(pane, word, variant) {
  if (word.formula) {
    const remark = word.ambiguous && !word.doubt ? "another origin is possible" : "";
    yield ["filled by", formula(pane, word.formula, variant), remark];
  } else if (word.byModel) yield ["filled by", "the model's own writing"];
  if (word.doubt) {
    const reason = Object.assign(element("span"), { innerHTML: word.doubt });
    yield ["in doubt:", reason, "so it counts as neither right nor wrong"];
  }
  if ("doubtFrom" in word) {
    const start = Object.assign(element("button", apart(pane.fill(word.doubtFrom, variant)), "tl-go"), { type: "button" });
    start.dataset.go = word.doubtFrom;
    yield ["the doubt starts at", start];
  }
  if (word.isFalse) yield ["arithmetic", "false in the original"];
}

function* writingFacts(pane, index, variant) {
  const { hasModel, meanings, words } = pane.data;
  const word = words[index];
  if (!hasModel || word.role === "markup") return;
  const miss = word.misses?.[variant];
  if (word.written) {
    // Of a word in doubt, nobody knows what is wanted.
    const wanted = word.doubt ? [] : ["wanted ", apart(pane.fill(index, variant)), ", "];
    const pair = [...wanted, "wrote ", apart(word.written[variant])];
    const tone = ERRORS.includes(miss) ? "tl-bad" : "";
    yield [`in ${variantName(variant)}:`, element("span", pair, tone), miss && `${miss}: ${meanings[miss]}`];
  }
  yield ["verdict", word.verdict ?? "not measured", meanings[word.verdict]];
  if (word.right) yield ["right in", `${word.right} variants`];
}

function* numberFacts(pane, index) {
  const [word, { scales, hasModel }] = [pane.data.words[index], pane.data];
  if ("p" in word) yield ["p-value", word.p < 0.0001 ? "under 0.0001" : `${word.p}`, scales.p];
  if ("lead" in word) yield ["lead", `${word.lead} nats`, scales.lead];
  if (hasModel && word.role !== "markup") yield ["score", word.score?.toFixed(3) ?? "not measured", scales.score];
}

function* linkFacts(pane, index, variant) {
  const word = pane.data.words[index];
  if (!word.slotsFollowed) return;
  const slots = (each = []) => each.map((at) => pane.data.slots[at].fills[variant]);
  const sources = word.sources?.map((at) => pane.fill(at, variant));
  const followed = word.slotsFollowed;
  const scale = word.slotStrengths?.includes(null) ? "is not measured" : "is in brackets, from 0 to 1";
  yield ["depends on", listed(slots(word.slots), word.slotStrengths), `dotted lines; how far each moves the model ${scale}`];
  if (sources) yield ["through", listed(sources, word.sourceStrengths), "solid lines: earlier words of the answer"];
  yield ["model follows", followed.map ? listed(slots(followed)) : followed, "the slots that it was measured to use"];
}

function listed(texts, strengths = []) {
  const strength = (at) => (strengths[at] == null ? "" : ` (${strengths[at].toFixed(2)})`);
  return texts.length ? texts.flatMap((text, at) => [at ? ", " : "", apart(text), strength(at)]) : "none";
}

function formula(pane, text, variant) {
  const spell = (name) => {
    const index = Number(name.slice(1));
    if (name[0] === "s") return pane.data.slots[index]?.fills[variant] ?? name;
    return pane.data.words[index] ? pane.fill(index, variant) : name;
  };
  const parts = text.split(/\b([sw]\d+)\b/).map((part, at) => (at % 2 ? apart(spell(part)) : part));
  const origin = { s: "the slot ", w: "the earlier word " }[/^[sw]\d+$/.test(text) && text[0]];
  return [origin ?? "", Object.assign(element("bdi", parts), { dir: "ltr" })];
}

function title(text, remark) {
  return element("p", [element("b", apart(text)), " ", element("span", remark, "tl-muted")]);
}

function facts(each) {
  return element("dl", [...each].map(([name, value, meaning]) => element("div", [
    element("dt", name),
    " ",
    element("dd", [value, meaning ? element("small", meaning) : ""].flat()),
  ])));
}

function fills(item, variant) {
  if (item.fills.length < 2) return element("p", "The same in every variant.", "tl-muted");
  const chips = item.fills.map((fill, at) => {
    const chip = element("button", apart(fill.trim()), at === variant ? "tl-current" : "");
    Object.assign(chip, { type: "button", title: `Show ${variantName(at)}` }).dataset.variant = at;
    if (ERRORS.includes(item.misses?.[at])) {
      chip.classList.add("tl-slips");
      chip.title += `, where the model wrote ${item.written[at]}`;
    }
    return chip;
  });
  return element("div", chips, "tl-fills");
}
