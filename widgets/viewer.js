// The open episode, with its tools, whatever sits beside it, and what has been said of its cause.
import { FAR } from "./bench.js";
import { answered, badge, button, h, menu, toggle, words } from "./dom.js";
import { stepper } from "./stepper.js";

export function viewer(bench, tagger) {
  const { open, stories, kernel, state } = bench;
  const findings = open === null ? null : kernel.ask("findings", [open], 2)?.result;
  const column = (answer, at) => h(".stepper", answered(answer, (story) => stepper(bench, story, at === 0), "Loading the episode…"));
  return h(
    `.main.${state.outlines ? "" : "bare"}.${state.zoom ? "zoomed" : ""}`,
    tools(bench, findings),
    notices(bench, tagger, "tools"),
    h(".stage", open === null ? h(".muted.waiting", whyNoneIsOpen(bench, tagger)) : stories.map(column)),
    h(".opinions", { key: open }, open !== null && opinions(bench, stories[0]?.result, findings, tagger.others(open))),
  );
}

export function notices(bench, tagger, at) {
  const notice = (each) =>
    h(
      ".notice",
      h("span", each.text),
      each.retry && button("Try again", () => (bench.dismiss(each), tagger.send(...each.retry))),
      button("✕", () => bench.dismiss(each), { "aria-label": "Dismiss" }),
    );
  return h(".notices", { role: "alert" }, bench.state.notices.filter((each) => each.at === at).map(notice));
}

function whyNoneIsOpen(bench, tagger) {
  if (!bench.listed) return "Loading the list…";
  if (!bench.list.order.length) return "No episode fits, so none is open.";
  const finished = bench.list.order.every((number) => tagger.mine(number));
  return `${finished ? "You have tagged every episode in this list" : "This is the end of the list"}. ↑ goes back.`;
}

function tools(bench, findings) {
  const { state, kernel, stories, difference } = bench;
  const turn = (by) => () => bench.act(() => bench.turn(by));
  const besides = [[null, "Nothing beside"], ...(findings?.besides ?? (state.beside ? [[state.beside, "…"]] : []))];
  const blindness = "Hides suggestions and other people's tags, which would sway yours";
  return h(
    ".tools",
    button("←", turn(-1), { "aria-label": "Previous step" }),
    button("→", turn(1), { "aria-label": "Next step" }),
    h("button.play", { onclick: () => bench.play() }, bench.playing ? "Pause" : "Play"),
    kernel.live && menu("Beside", besides, state.beside, (beside) => bench.set({ beside })),
    stories.length > 1 &&
      button("≠", () => bench.goTo(difference), {
        "aria-label": "First difference",
        title: difference < 0 ? "The two act alike" : "Go to where the two first differ (=)",
        disabled: difference < 0,
      }),
    kernel.live && h("span.whatif", findings?.can_branch !== false && whatIf(bench, findings)),
    toggle("Outlines", state.outlines, (outlines) => bench.set({ outlines })),
    kernel.live && toggle("Blind", state.blind, (blind) => setBlind(bench, blind), blindness),
    h("span.keys", h("span.on", "Keys on"), h("span.off", "Click for keys")),
  );
}

// A list that was picked by a suggestion, or by others' tags, would give them away.
function setBlind(bench, blind) {
  const { cell, where, text } = bench.state.query;
  const swaying = ["suggestion", "answer", "tags"];
  const swayed = blind && (text || [where, cell?.where ?? {}].some((each) => swaying.some((name) => name in each)) || cell?.where.numbers);
  const kept = Object.fromEntries(Object.entries(where).filter(([name]) => !swaying.includes(name)));
  swayed ? bench.filter({ cell: null, where: kept, text: "" }, { blind }) : bench.set({ blind });
}

function whatIf(bench, findings) {
  const changes = Object.entries(bench.setup.changes);
  const { change } = bench.state;

  async function branch() {
    const [number, step] = [bench.open, bench.step ?? 1];
    const { result, error } = await bench.kernel.call("branch", number, step, change);
    bench.kernel.expire("findings", "menus", "causes");
    if (error) bench.notify(`What if: ${error}`, { at: "tools" });
    else if (bench.open === number) bench.set({ beside: result, moves: [-FAR, step - 1] });
    bench.redraw();
  }

  const running = bench.kernel.calling("branch");
  const run = button(running ? "Running…" : "Run on", () => (branch(), bench.redraw()), {
    "aria-label": "Run on from this step",
    title: "Run the model on from this step, with that change",
    disabled: running || !findings || bench.step === undefined,
  });
  return [menu("Change", changes.map(([name, text]) => [name, `What if: ${text}`]), change, (change) => bench.set({ change })), run];
}

function opinions(bench, story, findings, tags) {
  if (bench.state.blind) return h(".muted", "Blind: suggestions and other people's tags are hidden.");
  const opinion = (who, { label, step, evidence }, tone) =>
    h(
      ".opinion",
      h("span.label", who),
      label && badge(words(label), tone),
      step && h("button.link", { onclick: () => bench.goTo(step - 1) }, `step ${step}`),
      h("span", evidence),
    );
  return [
    story?.suggestion && opinion("Suggested", story.suggestion, "warn"),
    (findings?.opinions ?? []).map((each) => opinion(each.by, each, "plain")),
    tags.map((tag) => opinion(tag.author, { ...tag, evidence: tag.note }, "accent")),
  ];
}
