(() => {
  "use strict";
  const root = document.querySelector(".tl-problems");
  const one = (selector) => root.querySelector(selector);
  const [search, filter, body, frame, more] = ["input", "select", "tbody", ".tl-lines", ".tl-more"].map(one);
  const headers = [...root.querySelectorAll("th")];
  const atOnce = Number(root.dataset.atOnce);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const lines = [...body.rows].map((row) => ({ row, text: searchedText(row), keys: [] }));

  const START = { search: "", filter: "", column: "", down: "", shown: atOnce, top: 0 };
  let state = { ...START, ...recalled() };
  let [sorted, found] = [lines, lines];

  function searchedText(row) {
    const question = row.dataset.whole ?? row.querySelector(".tl-question > *").textContent;
    return fold(`${(row.querySelector(".tl-id") ?? row.cells[0]).textContent} ${question}`);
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
    const cell = () => line.row.cells[column];
    return (line.keys[column] ??= "key" in cell().dataset ? Number(cell().dataset.key) : cell().textContent);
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
    const wanted = fold(state.search).trim();
    const passes = ({ row }) => !filter.value || row.dataset.filters.split("|").includes(filter.value);
    found = sorted.filter((line) => line.text.includes(wanted) && passes(line));
    const [count, total] = [found, lines].map((each) => each.length.toLocaleString("en"));
    one("output").textContent = found.length ? `${count} of ${total}` : "No problem matches.";
    for (const row of root.querySelectorAll("tbody tr:not(.tl-later)")) row.classList.add("tl-later");
    showMore();
  }

  // Lines that are not on show stay in the table, but are not laid out.
  function showMore() {
    const rows = found.slice(0, state.shown).map(({ row }) => row);
    const already = rows.findLastIndex((row) => !row.classList.contains("tl-later")) + 1;
    const fresh = rows.slice(already);
    for (const row of fresh) row.classList.remove("tl-later");
    if (already) rows[already - 1].after(...fresh);
    else body.prepend(...fresh);
    more.hidden = rows.length === found.length;
  }

  function change(changes) {
    state = { ...state, shown: atOnce, top: 0, ...changes };
    if ("column" in changes) sort();
    find();
    frame.scrollTop = 0;
    remember();
  }

  function extend() {
    state.shown = Number(state.shown) + atOnce;
    showMore();
  }

  search.addEventListener("input", () => change({ search: search.value }));
  filter.addEventListener("change", () => change({ filter: filter.value }));
  one(".tl-own-order").addEventListener("click", () => change({ column: "", down: "" }));
  headers.forEach((header, column) => header.firstChild.addEventListener("click", () => {
    change({ column, down: header.getAttribute("aria-sort") === "ascending" ? "1" : "" });
  }));
  more.addEventListener("click", extend);
  new IntersectionObserver(([seen]) => seen.isIntersecting && extend(), { root: frame, rootMargin: "300px" }).observe(more);
  body.addEventListener("click", () => {
    state.top = Math.round(frame.scrollTop);
    remember();
  });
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
