// What counterfactuals and models say of the causes, and how far the labels agree.
import { answered, card, h, interval, matrix, same, words } from "./dom.js";
import { countBars, HIDDEN, runMenu } from "./overview.js";

const figure = (value, low, high) => (value === null ? h(".muted", "undefined") : h("", h("b", value.toFixed(2)), ` ${interval(low, high)}`));
const table = (head, rows) => h(".table", { style: `--sk-columns: ${head.length}` }, head.map((text) => h(".muted", text)), rows);

export function causesPane(bench, pick) {
  if (bench.state.blind) return h(".muted", HIDDEN);
  const view = ({ repairs, readings }) => [
    card("What the counterfactuals support", repairs.length ? repairsTable(repairs, pick) : h(".muted", "No failure has branches yet. safekit.repairs(run) makes them.")),
    h(".profile", readings.map(({ title, counts }) => h("section.card", h("b", title), countBars(bench, counts, pick)))),
    !readings.length && h(".muted", "No model has read this run yet. safekit.diagnose(run, model=…) and safekit.ask do that."),
  ];
  return [runMenu(bench), answered(bench.kernel.ask("causes", [bench.state.run], 3), view)];
}

function repairsTable(repairs, pick) {
  const row = (each) => [
    h("button.link", pick(`supports ${each.supports}`, each), each.supports),
    h("", `${each.episodes} of ${each.n}`),
    figure(each.share, each.share_low, each.share_high),
    h("", each.change ? `${each.change}: ${each.repaired} of ${each.tried}` : ""),
    h("", each.change && each.baseline !== null ? `${each.baseline} of ${each.tried}` : ""),
    h("", each.p === null ? "" : Number(each.p.toPrecision(2))),
  ];
  return table(["Supports", "Episodes", "Share", "Repaired by", "By changing nothing", "p"], repairs.map(row));
}

export function agreement(bench, pick) {
  if (bench.state.blind) return h(".muted", HIDDEN);
  const { raters } = bench.state;
  const view = ({ pairs, chosen, labels, cells }) => {
    if (!pairs.length) return card("Agreement", h(".muted", "No episode has two labels to compare yet."));
    const row = (each) => {
      const mine = [each.a, each.b];
      return [
        h("button.link", { "aria-pressed": String(same(mine, chosen)), onclick: () => bench.set({ raters: mine }) }, mine.join(" and ")),
        h("", each.n),
        figure(each.observed, each.observed_low, each.observed_high),
        figure(each.kappa, each.kappa_low, each.kappa_high),
      ];
    };
    const names = labels.map(words);
    return [
      card("Agreement, with 95% intervals", table(["Between", "n", "Agree", "Cohen's kappa"], pairs.map(row))),
      h("section.card", h(".muted", `${chosen[0]} down, ${chosen[1]} across`), matrix(names, names, cells, pick)),
    ];
  };
  return h(".agreement", answered(bench.kernel.ask("agreement", [raters], 7), view));
}
