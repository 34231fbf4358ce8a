// Puts the parts together. `source` fetches from the kernel, or from embedded data.
import { comparison } from "./comparison.js";
import { fill, h } from "./dom.js";
import { episodeList } from "./list.js";
import { overview } from "./overview.js";
import { agreement } from "./tagging.js";
import { viewer } from "./viewer.js";

export function explorer(element, opening, source) {
  const has = (part) => opening.parts.includes(part);
  const notice = h(".notice", { role: "alert" });

  // Only the answer to the latest request counts, whatever order they come back in.
  function ask(method) {
    let latest = 0;
    return async (args) => {
      const mine = ++latest;
      try {
        const answer = await source[method](args);
        fill(notice);
        return mine === latest ? answer : null;
      } catch (error) {
        fill(notice, error.message);
        return null;
      }
    };
  }

  const shared = { opening, source, ask, has };
  const shown = viewer({ ...shared, onTag: (story) => list.retag(story), onNext: (s) => list.next(s) });
  const list = episodeList({ ...shared, choose: shown.open });

  function select(selection, beside) {
    shown.preferBeside(beside);
    list.restrict(selection);
    root.focus({ preventScroll: true });
    columns.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function onkeydown(event) {
    const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
    const pressing = event.key === " " && event.target.matches("button, summary, input");
    if (typing && event.key === "Escape") root.focus();
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = (has("list") && list.keys[event.key]) || shown.key(event.key);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    // The focused element may be about to be redrawn, and would take the keyboard with it.
    root.focus({ preventScroll: true });
    act();
  }

  const panes = [
    has("overview") && ["Overview", () => overview({ ...shared, select })],
    has("comparison") && source.compare && ["Compare", () => comparison({ ...shared, select })],
    has("tagging") && source.agreement && ["Agreement", () => agreement(shared), "afresh"],
  ].filter(Boolean);
  const steps = has("stepper") || has("tagging");
  const columns = h(
    `.columns.${has("list") && steps ? "split" : ""}`,
    has("list") && list.element,
    steps && shown.element,
  );
  // The data attribute keeps JupyterLab's own shortcuts from taking the keys.
  const options = { tabindex: 0, "data-lm-suppress-shortcuts": "true", onkeydown };
  const root = h(".root", options, panes.length > 0 && tabs(panes), notice, columns);
  root.addEventListener("change", (event) => event.target.matches("select") && root.focus({ preventScroll: true }));
  element.append(root);
  return shown.stop;
}

function tabs(panes) {
  const body = h(".pane");
  const built = [];
  const buttons = panes.map(([title], at) => h("button.tab", { role: "tab", onclick: () => turn(at) }, title));

  // A second click folds the pane away, to leave the screen to the stepper.
  function turn(at) {
    const closing = buttons[at].getAttribute("aria-selected") === "true";
    buttons.forEach((button, i) => button.setAttribute("aria-selected", i === at && !closing));
    if (!built[at] || panes[at][2]) built[at] = panes[at][1]();
    fill(body, !closing && built[at]);
  }

  if (panes[0][0] !== "Agreement") turn(0);
  return [h(".tabs", { role: "tablist" }, buttons), body];
}
