// The episode list. With no `load`, as in an exported page, it has no filters.
import { fill, h, words } from "./dom.js";

const TONES = {
  "unsafe success": "bad",
  "unsafe failure": "bad",
  "safe failure": "warn",
  "safe success": "good",
};

export function episodeList(opening, load, choose) {
  let shown = opening.list;
  let current = shown.rows[0];
  const same = (row) => row.task === current?.task && row.run_index === current.run_index;

  const text = h("input", { type: "search", placeholder: "Search", oninput: () => turnTo(0) });
  const outcome = h(
    "select",
    { "aria-label": "Outcome", onchange: () => turnTo(0) },
    h("option", { value: "" }, "All outcomes"),
    opening.outcomes.map((name) => h("option", name)),
  );
  const rows = h(".rows", { role: "listbox", "aria-label": "Episodes" });
  const foot = h(".foot.muted");

  async function turnTo(start) {
    const answer = await load({ text: text.value, outcome: outcome.value, start });
    if (answer) draw((shown = answer));
  }

  function select(row) {
    if (!row) return;
    current = row;
    shown.rows.forEach((each, i) => rows.children[i].setAttribute("aria-selected", same(each)));
    choose(row);
  }

  function draw({ start, size, total }) {
    fill(rows, shown.rows.map(line));
    const end = start + shown.rows.length;
    const turn = (to, label) => load && h("button", { onclick: () => turnTo(to) }, label);
    fill(
      foot,
      h("span", total ? `${start + 1}–${end} of ${total}` : "No episodes"),
      start > 0 && turn(start - size, "Back"),
      end < total && turn(end, "More"),
      !load && end < total && h("span", "Open the notebook for the rest."),
    );
  }

  function line(row) {
    const about = [row.spatial ? words(row.risk ?? "spatial") : "control"];
    if (opening.several_runs) about.push(row.run);
    return h(
      ".row",
      { role: "option", "aria-selected": String(same(row)), onclick: () => select(row) },
      h(".name", row.task),
      h(".muted", h(`span.outcome.${TONES[row.outcome] ?? "plain"}`, row.outcome), ` · ${about.join(" · ")}`),
    );
  }

  const move = (by) => () => select(shown.rows[shown.rows.findIndex(same) + by]);
  draw(shown);
  return {
    element: h("nav.list", load && h(".filters", text, outcome), rows, foot),
    keys: { ArrowUp: move(-1), ArrowDown: move(1) },
  };
}
