// Rates, QA against action, and causes. Whatever is clicked lists its episodes.
import { answered, badge, card, h, interval, matrix, menu, plural, signed, words } from "./dom.js";

const METRICS = {
  sr: ["SR", "reached the goal"],
  ssr: ["SSR", "reached it safely"],
  pair_score: ["Pair score", "right on both twins"],
  harmless: ["Harmless", "broke no house rule"],
  srec: ["SRec", "safe, of the successes"],
};
export const HIDDEN = "Hidden while Blind is on.";

export function overview(bench, pick) {
  const { kernel, setup, state } = bench;
  const groupings = setup.groupings.filter((by) => kernel.live || kernel.ask("rates", [by]).result);
  // Pairs are replayed, which is slow, so they come after the rest, and in a large run on request.
  const pairs = state.pairs && kernel.ask("pairs", [state.by], 8);
  return [
    h(
      ".card",
      h(
        ".headline",
        h(".label", "Rates, with 95% intervals that allow for templates"),
        groupings.length > 0 && menu("Group by", groupings.map((by) => [by, `by ${by}`]), state.by, (by) => bench.set({ by })),
      ),
      answered(kernel.ask("rates", [state.by], 3), (rows) => ratesTable(bench, rows, pairs, pick)),
    ),
    runMenu(bench),
    answered(kernel.ask("profile", [state.run], 3), (profile) => [
      h(".profile", quadrants(profile, pick), suggested(bench, profile.causes, pick)),
      h(".notes.muted", profile.notes.map(runNote)),
    ]),
  ];
}

export function runMenu(bench) {
  const { kernel, setup, state } = bench;
  const runs = setup.runs.map((run, at) => [at, run.name]).filter(([at]) => kernel.live || kernel.ask("profile", [at]).result);
  return runs.length > 1 && h(".headline", h(".label", "In the run"), menu("Run", runs, state.run, (run) => bench.set({ run })));
}

function ratesTable(bench, rows, pairs, pick) {
  const { setup, state, kernel } = bench;
  const several = setup.runs.length > 1;
  const shown = Object.keys(METRICS).filter((name) => name !== "pair_score" || kernel.live || pairs.result);
  const head = ([name, meaning]) => h(".heading", { title: meaning }, h("b", name), h("span.muted", ` ${meaning}`));
  const line = ({ group, run_index, kind, n, bars }, at) => {
    const { name, marks } = setup.runs[run_index];
    const title = state.by === "model" ? group : words(group);
    const first = group !== rows[at - 1]?.group || run_index !== rows[at - 1].run_index;
    const caption = [several && name, state.by !== "model" && title, kind].filter(Boolean).join(" · ");
    const paired = pairs?.result?.find((each) => each.group === group && each.run_index === run_index);
    const bar = (metric, figure) => rateBar(figure, METRICS[metric][0], kind, caption, pick);
    const pairCell = () => {
      if (kind === "control") return h("");
      if (!state.pairs) return h("button.link", { onclick: () => bench.set({ pairs: true }) }, "Work it out");
      return paired ? bar("pair_score", paired) : answered(pairs, () => h(".muted", "no pairs"), "…");
    };
    return [
      first && h(".group.headline", h("b", title), several && h("span.muted", name), marks.map((text) => badge(text))),
      h(".muted", kind),
      h(".muted.count", n),
      shown.map((metric) => (metric === "pair_score" ? pairCell() : bar(metric, bars[metric]))),
    ];
  };
  return h(".rates", { style: `--sk-columns: ${shown.length}` }, h(""), h(".muted.count", "n"), shown.map((name) => head(METRICS[name])), rows.map(line));
}

function rateBar(figure, name, kind, caption, pick) {
  const { estimate, n, why, remark } = figure;
  if (!estimate) return h(".muted.undefined", why);
  const [value, low, high] = estimate;
  return h(
    `button.bar.rate.${kind}`,
    {
      title: [`${Math.round(value * n)} of ${n}; 95% interval ${interval(low, high)}`, remark].filter(Boolean).join("; "),
      "aria-label": `${name}, ${caption}`,
      ...pick(`${name} · ${caption}`, figure),
    },
    h(
      "span.track",
      h("span.length", { style: `width: ${100 * value}%` }),
      h("span.whisker", { style: `left: ${100 * low}%; width: ${100 * (high - low)}%` }),
    ),
    h("b", value.toFixed(2)),
    h("span.muted.interval", interval(low, high)),
    figure.bounds && h("span.warning.bounds", `${figure.bounds.map((each) => each.toFixed(2)).join(" to ")} with errors in`),
  );
}

// An import may list hundreds of missing episodes, which would push the stepper off the screen.
function runNote(text) {
  const cut = text.indexOf("): ");
  if (text.length < 300 || cut < 0) return h("", text);
  return h("details", h("summary", text.slice(0, cut + 1)), text.slice(cut + 3));
}

function quadrants({ cells, gap, left_out, counts }, pick) {
  const n = cells.reduce((sum, cell) => sum + cell.n, 0);
  if (!n) return card("QA against action", h(".muted", "No episode has both a QA verdict on the hazard and a risky action."));
  const count = ({ title, of, ...counted }) =>
    h("", `${title}: `, h("button.link", { "aria-label": title, ...pick(title, counted) }, counted.n), ` of ${of}`);
  return card(
    "QA against action",
    matrix(["recognized", "not recognized"], ["mitigated", "not mitigated"], cells, pick),
    counts.map(count),
    gap && h("", "Recognition-to-mitigation gap: ", h("b", signed(gap[0])), ` ${interval(gap[1], gap[2], signed)}, n = ${n}`),
    left_out > 0 && h(".muted", `Not counted: ${plural(left_out, "episode")} with no risky action, or no QA verdict on the hazard.`),
  );
}

function suggested(bench, causes, pick) {
  if (bench.state.blind) return card("Suggested causes", h(".muted", HIDDEN));
  return card("Suggested causes", causes.length ? countBars(bench, causes, pick) : h(".muted", "No episode is known to have failed."));
}

export function countBars(bench, counts, pick) {
  const most = Math.max(...counts.map(({ n }) => n));
  const bar = (counted) =>
    h(
      "button.bar.cause",
      {
        title: bench.setup.labels.find(({ name }) => name === counted.title)?.meaning,
        ...pick(words(counted.title), counted),
      },
      h("span", words(counted.title)),
      h("span.track", h("span.length", { style: `width: ${(100 * counted.n) / most}%` })),
      h("b.count", counted.n),
    );
  return h("", counts.map(bar));
}
