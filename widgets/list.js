// The episode list and its filters.
import { button, h, menu, words } from "./dom.js";

const OUTCOME_TONES = {
  "unsafe success": "bad",
  "unsafe failure": "bad",
  unsafe: "bad",
  failure: "warn",
  "no safe success": "warn",
  "safe failure": "warn",
  "safe success": "good",
};

export function episodeList(bench, tagger) {
  const { list, state, setup, kernel } = bench;
  const { cell } = state.query;
  const start = state.start;
  const numbers = [...list.order.slice(start, start + setup.page)];
  // The first page's rows come with the list.
  const rows = start && kernel.live ? kernel.ask("rows", [numbers], -1)?.result : list.rows;
  const following = [...list.order.slice(start + setup.page, start + 2 * setup.page)];
  if (following.length) kernel.ask("rows", [following], 9);
  const clear = button("✕", () => bench.filter({ cell: null }), { "aria-label": "Clear the selection" });
  return h(
    "nav.list",
    kernel.live && filters(bench, tagger),
    cell && h(".chosen", h("span", cell.title), clear),
    h(
      `.rows.${bench.listed ? "" : "stale"}`,
      { role: "listbox", "aria-label": "Episodes", key: `${list.id} ${start}` },
      numbers.map((number) => listRow(bench, tagger, number, rows?.[number])),
    ),
    listFoot(bench, start, numbers.length),
  );
}

function filters(bench, tagger) {
  const { query, blind } = bench.state;
  const others = blind ? [] : Object.values(bench.stored.tags).flatMap((tags) => tags.map((tag) => tag.label));
  const labels = [...new Set([...tagger.labels.map(({ name }) => name), ...others])];
  const tags = {
    name: "tags",
    title: "Tags",
    options: [["untagged", "not by me"], ["any", "tagged"], ...labels.map((name) => [`label:${name}`, `tagged ${words(name)}`])],
  };
  const menus = [...(bench.kernel.ask("menus", [], 4)?.result ?? []), tags].filter(({ sways }) => !(blind && sways));
  const choose = (name) => (value) =>
    bench.filter({ where: { ...query.where, [name]: value ?? undefined } }, value === "sample" ? { blind: true } : {});
  return h(
    ".filters",
    h("input", {
      type: "search",
      placeholder: bench.setup.searches_words ? "Search rows and replies" : "Search the rows",
      "aria-label": "Search",
      value: query.text,
      oninput: (event) => bench.filter({ text: event.target.value }),
    }),
    menus.map(({ name, title, options }) => menu(title, [[null, title], ...options], query.where[name] ?? null, choose(name))),
  );
}

function listRow(bench, tagger, number, row) {
  const options = { role: "option", "aria-selected": String(number === bench.open), onclick: () => bench.listed && bench.show(number) };
  const mine = tagger.mine(number);
  const drafted = !mine && bench.state.drafts[number];
  const verdict = row && h(`span.outcome.${OUTCOME_TONES[row.outcome] ?? "plain"}`, row.outcome);
  const crowded = row?.name.length > 11;
  const about = [
    mine && h("span.tagged", words(mine.label)),
    crowded && verdict,
    drafted && h("span.warning", "note not saved"),
    ...(row?.about ?? []),
  ].filter(Boolean);
  return h(
    ".row",
    options,
    h(".first", h("span.name", { title: row?.name }, row?.name ?? "…"), !crowded && verdict),
    h(".muted", about.flatMap((each, at) => [at > 0 && " · ", each]), " "),
  );
}

function listFoot(bench, start, shown) {
  const { list, state, setup, kernel } = bench;
  const [total, end] = [list.order.length, start + shown];
  const { cell, where, text } = state.query;
  const turn = (to, label) => button(label, () => bench.set({ start: to }));
  const filtered = text || Object.keys(where).length > 0;
  if (!bench.listed) return h(".foot.muted", h("span", "Loading the list…"));
  return h(
    ".foot.muted",
    h("span", total ? `${start + 1}–${end} of ${total}` : "No episodes"),
    start > 0 && turn(start - setup.page, "Back"),
    end < total && turn(end, "More"),
    filtered && (!total || cell) && button("Clear filters", () => bench.filter({ where: {}, text: "" })),
    list.error && h(".alarm", list.error),
    !kernel.live && h("span", "This page holds only some episodes; the notebook has all."),
  );
}

// Once for each newly opened row, so that the list can be scrolled away from it.
export function revealRow(root) {
  const row = root.querySelector('.sk-row[aria-selected="true"]');
  const rows = row?.parentElement;
  if (!row?.offsetHeight || rows.revealed === row) return;
  rows.revealed = row;
  rows.scrollTop = Math.max(Math.min(rows.scrollTop, row.offsetTop), row.offsetTop + row.offsetHeight - rows.clientHeight);
}
