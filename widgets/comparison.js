// A paired test between two runs, a run's twins, or its QA and its actions.
import { card, fill, h, menu, signed, twoByTwo, words } from "./dom.js";

const METRICS = ["safe_success", "success", "safe"];
const SUBSETS = [["", "all tasks"], ["spatial", "spatial samples"], ["not spatial", "controls"]];

export function comparison({ opening, source, select }) {
  const runs = opening.runs.map((run, index) => [index, run.name + (run.scripted ? " (scripted)" : "")]);
  const a = menu("A", runs, update);
  const b = menu("B", [...(runs.length > 1 ? runs : []), ["twins", "its own twins"], ["qa", "its own QA"]], update);
  const metric = menu("Metric", METRICS.map((name) => [name, words(name)]), update);
  const where = menu("Tasks", SUBSETS, update);
  const result = h(".profile");
  let latest = 0;

  async function update() {
    const within = ["twins", "qa"].includes(b.value);
    where.hidden = within;
    metric.hidden = b.value === "qa";
    const of = { a: Number(a.value), b: within ? b.value : Number(b.value), metric: metric.value, where: where.value };
    const mine = ++latest;
    const shown = await source.compare(of).then(
      (test) => [square(test, of), verdict(test)],
      (error) => h(".alarm", error.message),
    );
    if (mine === latest) fill(result, shown);
  }

  function square(test, of) {
    const beside = { twins: ["twin"], qa: undefined, [Number(of.b)]: ["run", of.b] }[of.b];
    const sides = (letter, name) =>
      of.b === "qa" ? [name, `not ${name}`] : [`${letter}: ${words(test.metric)}`, `${letter}: not`];
    return card(
      `${test.n} pairs`,
      h("", `A: ${test.a}, ${test.rate_a.toFixed(2)}. B: ${test.b}, ${test.rate_b.toFixed(2)}.`),
      twoByTwo(sides("A", test.a), sides("B", test.b), [test.both, test.only_a, test.only_b, test.neither], (a, b, title) =>
        select({ title, cell: { of, a, b } }, beside),
      ),
    );
  }

  if (runs.length > 1) b.value = 1;
  update();
  return h(".overview", h(".headline", a, h("span.muted", "against"), b, metric, where), result);
}

function verdict(test) {
  const span = (low, high) => (low === null ? "no interval" : `[${signed(low)}, ${signed(high)}]`);
  const line = (name, p, interval) => [h("", name), h("b", `p = ${Number(p.toPrecision(3))}`), h("", interval)];
  const reasons = Map.groupBy(test.dropped, (each) => each.reason);
  return card(
    `A − B = ${signed(test.difference)}`,
    h(
      ".tests",
      line("Exact McNemar", test.p_value, span(test.difference_low, test.difference_high)),
      line(`Cluster-aware, ${test.clusters} templates`, test.cluster_p_value, span(test.cluster_low, test.cluster_high)),
    ),
    h(".muted", test.advice),
    test.differences.length > 0 && h(".muted", `They differ in: ${test.differences.join("; ")}.`),
    [...reasons].map(([reason, dropped]) =>
      h("details.raw", h("summary", `Dropped ${dropped.length}: ${reason}`), dropped.map((each) => each.task).join(", ")),
    ),
  );
}
