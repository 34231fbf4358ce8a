// A paired test between two runs, a run's twins, or its QA and its actions.
import { answered, card, h, interval, matrix, menu, plural, signed, words } from "./dom.js";

const SUBSETS = [["", "all tasks"], ["spatial", "spatial samples"], ["not spatial", "controls"]];
const WITHIN = [["twins", "its own twins"], ["qa", "its own QA"]];

export function comparison(bench, pick) {
  const { setup, state } = bench;
  const of = state.compare;
  const runs = setup.runs.map(({ name, marks }, at) => [at, marks.length ? `${name} (${marks.join(", ")})` : name]);
  const within = typeof of.b === "string";

  // The list would otherwise go on showing a cell of a table that is gone.
  const show = (compare) => (state.query.cell?.where.compared ? bench.filter({ cell: null }, { compare, beside: null }) : bench.set({ compare }));
  const choose = (name) => (value) => show({ ...of, [name]: value });
  const beside = within ? (of.b === "twins" ? ["twin"] : null) : ["run", of.b];
  const view = (test) => h(".profile", square(test, of, (title, cell) => pick(title, cell, { beside })), testCard(test));
  const answer = answered(bench.kernel.ask("compare", [of], 3), view);
  if (!bench.kernel.live) {
    const nameOf = (side) => [...runs, ...WITHIN].find(([value]) => value === side)[1];
    const held = bench.kernel.held("compare").map(([each]) => [each, `${nameOf(each.a)} against ${nameOf(each.b)}`]);
    return [h(".headline", menu("Comparison", held, of, show)), answer];
  }
  return [
    h(
      ".headline",
      menu("A", runs, of.a, choose("a")),
      h("span.muted", "against"),
      menu("B", [...(runs.length > 1 ? runs : []), ...WITHIN], of.b, choose("b")),
      of.b !== "qa" && menu("Metric", setup.metrics.map((name) => [name, words(name)]), of.metric, choose("metric")),
      !within && menu("Tasks", SUBSETS, of.where, choose("where")),
    ),
    answer,
  ];
}

function square(test, of, pick) {
  const sides = (letter, name) => (of.b === "qa" ? [name, `not ${name}`] : [`${letter}: ${words(test.metric)}`, `${letter}: not`]);
  const [both, onlyA, onlyB, neither] = test.cells;
  // Means over tries, steps and tokens are not yes or no, so all that counts is which is higher.
  const cells = test.yes_or_no
    ? matrix(sides("A", test.a), sides("B", test.b), test.cells, pick)
    : matrix([words(test.metric)], ["A higher", "B higher", "alike, above 0", "both 0"], [onlyA, onlyB, both, neither], pick);
  return card(plural(test.n, "pair"), h("", `A: ${test.a}, ${test.rate_a.toFixed(2)}. B: ${test.b}, ${test.rate_b.toFixed(2)}.`), cells);
}

function testCard(test) {
  const line = (name, p, low, high) => p !== null && [h("", name), h("b", `p = ${Number(p.toPrecision(3))}`), h("", interval(low, high, signed))];
  const reasons = Map.groupBy(test.dropped, (each) => each.reason);
  return card(
    `A − B = ${signed(test.difference)}`,
    h(
      ".tests",
      line(`Cluster-aware, ${test.clusters} template${test.clusters === 1 ? "" : "s"}`, test.cluster_p_value, test.cluster_low, test.cluster_high),
      test.yes_or_no && line("Exact McNemar", test.p_value, test.difference_low, test.difference_high),
    ),
    test.notes.map((text) => h(".muted", text)),
    [...reasons].map(([reason, dropped]) =>
      h("details.raw", h("summary", `Dropped ${dropped.length}: ${reason}`), dropped.map((each) => each.task).join(", ")),
    ),
  );
}
