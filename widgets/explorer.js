// Puts the parts together, and takes the keys.
import { agreement, causesPane } from "./causes.js";
import { Bench, FAR } from "./bench.js";
import { comparison } from "./comparison.js";
import { draw, h } from "./dom.js";
import { episodeList, revealRow } from "./list.js";
import { overview } from "./overview.js";
import { tagBar } from "./tagbar.js";
import { Tagger } from "./tagger.js";
import { notices, viewer } from "./viewer.js";

const TRAITS = ["change:_state", "change:_list", "change:_tags"];
const FETCHED_AHEAD = 3;
// Each tab: the part that it belongs to, its view, and the call that it cannot do without.
const TABS = {
  Overview: ["overview", overview, "rates"],
  Causes: ["overview", causesPane, "causes"],
  Compare: ["comparison", comparison, "compare"],
  Agreement: ["tagging", agreement, "agreement"],
};

export function explorer(model, element) {
  // The data attribute keeps JupyterLab's own shortcuts from taking the keys.
  const root = Object.assign(document.createElement("div"), { className: "sk-root", tabIndex: 0 });
  root.dataset.lmSuppressShortcuts = "true";
  const bench = new Bench(model, redraw);
  const tagger = new Tagger(bench);
  const tagging = bench.has("tagging") && bench.kernel.live;
  const steps = bench.has("stepper") || bench.has("tagging");
  const offered = Object.keys(TABS).filter((name) => bench.has(TABS[name][0]) && (bench.kernel.live || bench.kernel.held(TABS[name][2]).length));
  const takeKeys = () => root.focus({ preventScroll: true });
  let drawing = false;

  function redraw() {
    // Removing a focused element fires events, whose handlers may change the state.
    if (drawing) return queueMicrotask(redraw);
    drawing = true;
    try {
      const focused = root.contains(document.activeElement);
      draw(root, [tabs(), pane(), (steps || bench.has("list")) && desk()]);
      if (focused && (!root.contains(document.activeElement) || document.activeElement.disabled)) takeKeys();
      revealRow(root);
      if (steps && bench.listed) fetchAhead();
      bench.kernel.fetchWanted();
    } finally {
      drawing = false;
    }
  }

  function onChange() {
    bench.release();
    if (!bench.acting && bench.open !== null) tagger.append(tagger.takeEarly());
    redraw();
  }

  function fetchAhead() {
    const { position, list, state, kernel } = bench;
    const [untagged] = tagging ? tagger.untagged() : [];
    const below = [...list.order.slice(position + 1, position + 1 + FETCHED_AHEAD)];
    for (const number of bench.has("list") || tagging ? [untagged, ...below] : []) {
      if (number === undefined) continue;
      kernel.ask("story", [number], 5);
      if (state.beside) kernel.ask("beside", [number, state.beside], 6);
    }
  }

  // The attributes of a button that lists the episodes behind a figure, if the page has any.
  function pick(title, { where }, more = {}) {
    function onclick() {
      bench.filter({ cell: { title, where } }, more);
      root.querySelector(".sk-desk")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
    return { onclick, disabled: !bench.kernel.live && !model.holds(where) };
  }

  // A second click folds the pane away, to leave the screen to the stepper.
  function tabs() {
    const tab = (name) => {
      const chosen = name === bench.state.tab;
      const onclick = () => (bench.set({ tab: chosen ? null : name }), bench.refresh());
      return h("button.tab", { role: "tab", "aria-selected": String(chosen), onclick }, name);
    };
    return offered.length > 0 && h(".tabs", { role: "tablist" }, offered.map(tab));
  }

  function pane() {
    const { tab } = bench.state;
    return offered.includes(tab) && h(".pane", { key: tab }, TABS[tab][1](bench, pick));
  }

  function desk() {
    return h(
      `.desk.${steps ? "" : "short"}`,
      h(
        `.columns.${bench.has("list") && steps ? "split" : ""}`,
        bench.has("list") && episodeList(bench, tagger),
        steps && viewer(bench, tagger),
      ),
      notices(bench, tagger, "tags"),
      tagging && tagBar(bench, tagger),
    );
  }

  const keys = {
    ...(bench.has("list") && { ArrowUp: () => bench.move(-1), ArrowDown: () => bench.move(1) }),
    ...(steps && {
      ArrowLeft: () => bench.turn(-1),
      ArrowRight: () => bench.turn(1),
      Home: () => bench.turn(-FAR),
      End: () => bench.turn(FAR),
      " ": () => bench.play(),
      "=": () => bench.difference >= 0 && bench.goTo(bench.difference),
      z: () => bench.set({ zoom: !bench.state.zoom }),
    }),
    ...(tagging && { n: () => tagger.next(), u: () => tagger.undo(), Delete: () => tagger.give(null) }),
  };

  function onKey(event) {
    const { target } = event;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const field = target.matches("input:not([type=checkbox])");
    const leaving = key === "Escape" || (field && key === "Enter");
    const forMenu = target.matches("select") && !/^\S$/.test(key);
    const pressing = key === " " && target.matches("button, summary, input");
    if (!leaving && (field || forMenu || pressing)) return;
    const labelled = tagging && /^\w$/.test(key);
    if (!leaving && !keys[key] && !labelled) return;
    event.preventDefault();
    event.stopPropagation();
    takeKeys();
    // A key that is held down repeats, which only the arrows should.
    if (leaving || (event.repeat && !key.startsWith("Arrow"))) return;
    if (tagging && key === "t") return root.querySelector(".sk-note").focus({ preventScroll: true });
    bench.act(keys[key] ?? (() => tagByKey(key)));
  }

  function tagByKey(key) {
    const label = tagger.labels.find((each) => each.key === key);
    if (label) tagger.give(label.name);
  }

  root.addEventListener("keydown", onKey);
  // After a use of the mouse the keys are the workbench's again, and space plays.
  root.addEventListener("click", ({ target, detail }) => detail && target.closest("button, summary, label") && takeKeys(), true);
  root.addEventListener("change", ({ target }) => target.matches("select, [type=checkbox]") && takeKeys());
  root.addEventListener("focusin", ({ relatedTarget }) => !drawing && !root.contains(relatedTarget) && bench.refresh());
  for (const name of TRAITS) model.on(name, onChange);
  element.append(root);
  redraw();
  bench.refresh();
  if (tagging) Object.keys(bench.state.drafts).forEach((number) => tagger.saveNote(Number(number)));
  return () => {
    for (const name of TRAITS) model.off(name, onChange);
    bench.close();
  };
}
