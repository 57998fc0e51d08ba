(() => {
  "use strict";
  const root = document.querySelector(".tl-problems");
  const one = (selector) => root.querySelector(selector);
  const [search, filter, body, frame, more] = ["input", "select", "tbody", ".tl-lines", ".tl-more"].map(one);
  const later = one(".tl-later");
  const headers = [...root.querySelectorAll("th")];
  const atOnce = Number(root.dataset.atOnce);
  const collator = new Intl.Collator(undefined, { numeric: true });
  // Case, accents and the shape of a quotation mark or a dash are not what anyone searches for.
  const fold = (text) => text.replace(/[‘’ʼ´`]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―−]/g, "-")
    .normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const lines = [...root.querySelectorAll("tbody tr")].map((row) => ({ row, keys: [] }));

  const START = { search: "", filter: "", column: "", down: "", shown: atOnce, top: 0 };
  let state = { ...START, ...recalled() };
  let [sorted, found] = [lines, lines];

  // The id, or else the line's number, and the whole question.
  function textOf(line) {
    if (line.text) return line.text;
    const cell = line.row.querySelector(".tl-question");
    const question = line.row.getAttribute("data-whole") ?? cell.firstChild.textContent;
    return (line.text = fold(`${cell.previousElementSibling.textContent} ${question}`));
  }

  // The address holds the state for Back. The tab holds it too, for the link from a problem's page.
  function recalled() {
    let saved = location.hash.slice(1);
    try {
      saved ||= sessionStorage.getItem(location.pathname) ?? "";
    } catch {} // Storage may be switched off.
    return Object.fromEntries(new URLSearchParams(saved));
  }

  function remember() {
    const changed = Object.entries(state).filter(([key, value]) => `${value}` !== `${START[key]}`);
    const saved = `${new URLSearchParams(changed)}`;
    try {
      history.replaceState(null, "", saved ? `#${saved}` : location.pathname);
      sessionStorage.setItem(location.pathname, saved);
    } catch {} // So may either, in a frame.
  }

  function keyOf(line, column) {
    if (column in line.keys) return line.keys[column];
    const cell = line.row.children[column];
    const key = cell.getAttribute("data-key");
    return (line.keys[column] = key === null ? cell.textContent : Number(key));
  }

  function sort() {
    const [header, sign] = [headers[state.column], state.down ? -1 : 1];
    for (const each of headers) each.removeAttribute("aria-sort");
    header?.setAttribute("aria-sort", state.down ? "descending" : "ascending");
    one(".tl-own-order").setAttribute("aria-pressed", !header);
    sorted = !header ? lines : lines.toSorted((first, second) => {
      const [a, b] = [keyOf(first, state.column), keyOf(second, state.column)];
      // Empty cells stay last in either direction.
      if (a === "" || b === "") return (a === "") - (b === "");
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
  }

  function find() {
    const wanted = fold(state.search).split(/\s+/).filter(Boolean);
    const kind = filter.value;
    const passes = (line) => (line.kinds ??= line.row.getAttribute("data-filters").split("|")).includes(kind);
    found = sorted.filter((line) => (!kind || passes(line)) && wanted.every((word) => textOf(line).includes(word)));
    const [count, total] = [found, lines].map((each) => each.length.toLocaleString("en"));
    one("output").textContent = found.length ? `${count} of ${total}` : "No problem matches.";
    later.append(...body.rows);
    showMore();
  }

  // Lines that are not on show wait in a second body, which is never laid out.
  function showMore() {
    body.append(...found.slice(body.rows.length, state.shown).map(({ row }) => row));
    more.hidden = body.rows.length === found.length;
  }

  function change(changes) {
    state = { ...state, shown: atOnce, top: 0, ...changes };
    if ("column" in changes) sort();
    find();
    frame.scrollTop = 0;
    remember();
  }

  // A problem's page reads the list, so that its next problem is the list's next.
  function leave() {
    state.top = Math.round(frame.scrollTop);
    remember();
    const links = found.flatMap(({ row }) => row.querySelector("a")?.getAttribute("href") ?? []);
    const list = { home: location.pathname, pages: links.map((link) => link.split("/").pop()) };
    try {
      localStorage.setItem("template-lens-list", JSON.stringify(list));
    } catch {} // Storage may be switched off.
  }

  function extend() {
    state.shown = Number(state.shown) + atOnce;
    showMore();
  }

  search.addEventListener("input", () => change({ search: search.value }));
  search.addEventListener("focus", () => setTimeout(() => lines.forEach(textOf)), { once: true });
  filter.addEventListener("change", () => change({ filter: filter.value }));
  one(".tl-own-order").addEventListener("click", () => change({ column: "", down: "" }));
  headers.forEach((header, column) => header.firstChild.addEventListener("click", () => {
    change({ column, down: header.getAttribute("aria-sort") === "ascending" ? "1" : "" });
  }));
  more.addEventListener("click", extend);
  new IntersectionObserver(([seen]) => seen.isIntersecting && extend(), { root: frame, rootMargin: "300px" }).observe(more);
  for (const name of ["click", "auxclick", "contextmenu"]) body.addEventListener(name, leave);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });

  one(".tl-finder").hidden = false;
  search.value = state.search;
  filter.value = state.filter;
  if (filter.selectedIndex < 0) filter.value = "";
  sort();
  find();
  frame.scrollTop = state.top;
})();
