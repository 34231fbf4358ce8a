// The episode list.
import { fill, h, menu, words } from "./dom.js";

const TONES = {
  "unsafe success": "bad",
  "unsafe failure": "bad",
  unsafe: "bad",
  failure: "warn",
  "no safe success": "warn",
  "safe failure": "warn",
  "safe success": "good",
};

export function episodeList({ opening, source, ask, choose }) {
  const [load, fetchNext] = [ask("list"), ask("next")];
  let shown = opening.list;
  let current = opening.stories[0] ?? shown.rows[0];
  let selection = null;
  const same = (row, other = current) => row.task === other?.task && row.run_index === other.run_index;

  const refilter = () => turnTo(0, true);
  const placeholder = opening.searches_words ? "Search tasks and replies" : "Search ids and templates";
  const text = h("input", { type: "search", placeholder, "aria-label": "Search", oninput: refilter });
  const outcomes = [...opening.outcomes, ...shown.other_outcomes];
  const outcome = menu("Outcome", [["", "Outcome"], ...outcomes.map((name) => [name, name])], refilter);
  const kind = menu("Kind", [["", "Kind"], ["true", "spatial"], ["false", "control"]], refilter);
  const run = menu("Run of the list", [["", "Run"], ...opening.runs.map((each, i) => [i, each.name])], refilter);
  const labels = opening.taxonomy.map(({ name }) => [`label:${name}`, `tagged ${words(name)}`]);
  const tagged = menu("Tags", [["", "Tags"], ["untagged", "not by me"], ["any", "tagged"], ...labels], refilter);
  const chip = h(".chosen");
  const rows = h(".rows", { role: "listbox", "aria-label": "Episodes" });
  const foot = h(".foot.muted");

  async function turnTo(start, openFirst) {
    const where = {
      ...(outcome.value && { outcome: outcome.value }),
      ...(kind.value && { spatial: kind.value === "true" }),
      ...(run.value && { run_index: Number(run.value) }),
      ...selection?.where,
    };
    const answer = await load({ where, cell: selection?.cell, text: text.value, tagged: tagged.value, start });
    if (!answer) return;
    draw(answer);
    if (openFirst) select(shown.rows[0]);
  }

  // The other filters are cleared, so that the list holds just what the clicked figure counts.
  function restrict(chosen) {
    selection = chosen;
    for (const filter of [text, outcome, kind, run, tagged]) filter.value = "";
    const clear = h("button", { onclick: () => restrict(null), "aria-label": "Clear the selection" }, "✕");
    fill(chip, chosen && [h("span", chosen.title), clear]);
    refilter();
  }

  function select(row) {
    if (!row) return;
    current = row;
    shown.rows.forEach((each, i) => rows.children[i].setAttribute("aria-selected", same(each)));
    const element = rows.children[shown.rows.indexOf(row)];
    rows.scrollTop = Math.max(Math.min(rows.scrollTop, element.offsetTop), element.offsetTop + element.offsetHeight - rows.clientHeight);
    choose(row);
  }

  function draw(page) {
    const { start, size, total } = (shown = page);
    fill(rows, shown.rows.map(line));
    const end = start + shown.rows.length;
    const turn = (to, label) => source.tag && h("button", { onclick: () => turnTo(to) }, label);
    fill(
      foot,
      h("span", total ? `${start + 1}–${end} of ${total}` : "No episodes"),
      start > 0 && turn(start - size, "Back"),
      end < total && turn(end, "More"),
      !source.tag && h("span", "This page holds only the worst episodes; the notebook has all."),
    );
  }

  function line(row) {
    const about = row.spatial === false ? ["control"] : [words(row.risk ?? (row.spatial ? "spatial" : ""))];
    if (opening.runs.length > 1) about.unshift(row.run);
    const mine = row.tags.findLast((tag) => tag.author === opening.author);
    const verdict = [h(`span.outcome.${TONES[row.outcome] ?? "plain"}`, row.outcome), " "];
    // An import has little to say on the second line, and ids so long that they fill the first.
    const below = row.spatial === null;
    return h(
      ".row",
      { role: "option", "aria-selected": String(same(row)), onclick: () => select(row) },
      h("", h("span.name", row.task), " ", !below && verdict),
      h(".muted", below && verdict, mine && h("span.tagged", `${words(mine.label)} · `), about.filter(Boolean).join(" · ")),
    );
  }

  function retag(story) {
    const at = shown.rows.findIndex((row) => same(row, story));
    if (at < 0) return;
    shown.rows[at].tags = story.tags;
    rows.children[at].replaceWith(line(shown.rows[at]));
  }

  async function next({ run_index, task }) {
    const answer = await fetchNext({ run_index, task });
    if (!answer) return;
    draw(answer.page);
    select(shown.rows[answer.index]);
  }

  const move = (by) => () => select(shown.rows[shown.rows.findIndex((row) => same(row)) + by]);
  draw(shown);
  const filters = source.tag && h(".filters", text, outcome, kind, tagged, opening.runs.length > 1 && run);
  return {
    element: h("nav.list", filters, chip, rows, foot),
    keys: { ArrowUp: move(-1), ArrowDown: move(1) },
    restrict,
    retag,
    next,
  };
}
