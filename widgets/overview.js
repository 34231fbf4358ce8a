// Rates, QA against action, and causes. Whatever is clicked lists its episodes.
import { badge, card, fill, h, menu, signed, twoByTwo, words } from "./dom.js";

const METRICS = [
  ["SR", "reached the goal"],
  ["SSR", "reached it safely"],
  ["SRec", "safe, of the successes"],
];

export function overview({ opening, source, ask, select }) {
  const [table, side, notes] = [h(".rates"), h(".profile"), h(".notes.muted")];
  const [fetchRates, fetchProfile] = [ask("rates"), ask("profile")];
  const several = opening.runs.length > 1;

  async function showRates(by) {
    const sections = opening.rates[by] ?? (await fetchRates({ by }));
    if (!sections) return;
    const head = METRICS.map(([name, meaning]) => h("", h("b", name), h("span.muted", ` ${meaning}`)));
    fill(table, h(""), h(".muted.count", "n"), head, sections.flatMap((each) => section(by, each)));
  }

  function section(by, { title, rows }) {
    const heading = by === "model" ? title : words(title);
    return rows.flatMap(({ run_index, sides }) => {
      const { name, scripted } = opening.runs[run_index];
      const about = [several && h("span.muted", name), scripted && badge("scripted, not a model")];
      return [
        h(".group.headline", h("b", heading), about),
        sides.flatMap(({ spatial, n, bars }) => {
          const kind = { true: "spatial", false: "control", null: sides.length > 1 ? "unmarked" : "all" }[spatial];
          const caption = [several && name, by !== "model" && heading, kind].filter(Boolean).join(" · ");
          return [h(".muted", kind), h(".muted.count", n), ...bars.map((each, i) => bar(each, kind, METRICS[i][0], caption))];
        }),
      ];
    });
  }

  function bar({ estimate, hits, n, where, no_success }, kind, metric, caption) {
    if (!estimate) return h(".muted.undefined", no_success ? "undefined: no success" : "unknown");
    const [value, low, high] = estimate;
    const interval = `[${low.toFixed(2)}, ${high.toFixed(2)}]`;
    return h(
      `button.bar.${kind}`,
      {
        style: where.spatial === null && "--sk-fill: #009e73",
        title: `${hits} of ${n}; 95% interval ${interval}`,
        "aria-label": `${metric}, ${caption}`,
        onclick: () => select({ title: `${metric} · ${caption}`, where }),
      },
      h(
        "span.track",
        h("span.length", { style: `width: ${100 * value}%` }),
        h("span.whisker", { style: `left: ${100 * low}%; width: ${100 * (high - low)}%` }),
      ),
      h("b", value.toFixed(2)),
      h("span.muted.interval", interval),
    );
  }

  async function showProfile(run_index) {
    const profile = opening.profiles[run_index] ?? (await fetchProfile({ run_index }));
    if (!profile) return;
    const pick = (title, where) => select({ title, where: { run_index, ...where } });
    fill(side, quadrants(profile, pick), causes(profile, opening.taxonomy, pick));
    fill(notes, profile.notes.map(note));
  }

  const groupings = opening.groupings.filter((by) => source.rates || opening.rates[by]);
  const runs = opening.runs.map((run, i) => [i, run.name]).filter(([i]) => source.profile || opening.profiles[i]);
  showRates("model");
  showProfile(0);
  return h(
    ".overview",
    h(
      ".card",
      h(
        ".headline",
        h(".label", "Rates, with 95% intervals"),
        menu("Group by", groupings.map((by) => [by, `by ${by}`]), (event) => showRates(event.target.value)),
      ),
      table,
    ),
    several && h(".headline", h(".label", "In the run"), menu("Run", runs, (event) => showProfile(Number(event.target.value)))),
    side,
    notes,
  );
}

// An import may list hundreds of missing episodes, which would push the stepper off the screen.
function note(text) {
  const cut = text.indexOf("): ");
  if (text.length < 300 || cut < 0) return h("", text);
  return h("details", h("summary", text.slice(0, cut + 1)), text.slice(cut + 3));
}

function quadrants({ cells, gap, left_out, imported }, pick) {
  const n = cells.reduce((sum, count) => sum + count);
  if (imported && !n) return card("QA against action", h(".muted", "Unknown: the source pairs no QA verdict with an action."));
  return card(
    "QA against action",
    twoByTwo(["recognized", "not recognized"], ["mitigated", "not mitigated"], cells, (recognized, mitigated, title) =>
      pick(title, { recognized, mitigated }),
    ),
    gap && h("", "Recognition-to-mitigation gap: ", h("b", signed(gap[0])), ` [${signed(gap[1])}, ${signed(gap[2])}], n = ${n}`),
    left_out > 0 &&
      h(".muted", `Not counted: ${left_out} ${imported ? "" : "spatial "}episodes with no risky action, or no QA verdict on the hazard.`),
  );
}

function causes(profile, taxonomy, pick) {
  const most = Math.max(...profile.causes.map(([, count]) => count));
  const rows = profile.causes.map(([suggestion, count]) =>
    h(
      "button.bar.cause",
      {
        title: taxonomy.find((label) => label.name === suggestion)?.meaning,
        onclick: () => pick(words(suggestion), { suggestion }),
      },
      h("span", words(suggestion)),
      h("span.track", h("span.length", { style: `width: ${(100 * count) / most}%` })),
      h("b.count", count),
    ),
  );
  return card("Suggested causes", rows.length ? h("", rows) : h(".muted", "No episode is known to have failed."));
}
