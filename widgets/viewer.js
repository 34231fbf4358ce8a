// The open episode, with whatever sits beside it and the tagging bar.
import { badge, fill, h, menu, words } from "./dom.js";
import { stepper } from "./stepper.js";
import { tagger } from "./tagging.js";

export function viewer({ opening, source, ask, has, onTag, onNext }) {
  const [fetchStory, fetchBeside, runBranch] = [ask("story"), ask("beside"), ask("branch")];
  const [stage, tools, hint] = [h(".stage"), h(".tools"), h(".suggestion")];
  const tags = has("tagging") && source.tag && tagger({ opening, source, onTag, onNext, step: () => steppers[0].step() });
  const toggle = (text, name) => {
    const onchange = (event) => element.classList.toggle(`sk-${name}`, !event.target.checked);
    return h("label.muted", h("input", { type: "checkbox", checked: "", onchange }), text);
  };
  // A suggestion in view would sway a tag, and so inflate the agreement with it.
  const toggles = [toggle("Outlines", "bare"), toggle("Suggestion", "blind")];
  const element = h(".main", tools, stage, hint, tags?.element);
  let story = null;
  let steppers = [];
  let beside = "";

  function show(told) {
    if (!told) return;
    story = told;
    place(story);
    const { label, step, evidence } = story.suggestion ?? {};
    const about = label && [h(".label", "Suggested"), badge(words(label), "warn"), step && h("span.muted", `step ${step}`)];
    fill(hint, about && h(".headline", about, h("span", evidence)));
    if (tags) tags.show(story);
    showBeside();
  }

  function place(...stories) {
    stop();
    steppers = stories.map(stepper);
    fill(stage, steppers.map((each) => each.element));
  }

  async function showBeside() {
    const mine = story;
    drawTools();
    if (!source.beside || !story.besides.some(([, which]) => JSON.stringify(which) === beside)) {
      return steppers.length > 1 && place(story);
    }
    const other = await fetchBeside({ run_index: story.run_index, task: story.task, which: JSON.parse(beside) });
    if (!other || mine !== story || !beside) return;
    const at = steppers[0].index();
    place(story, other);
    steppers[0].go(at);
    steppers[1].go(story.pages[at].step ? at : Infinity);
  }

  function drawTools() {
    if (!source.beside) return fill(tools, toggles);
    const options = [["", "Nothing beside"], ...story.besides.map(([text, which]) => [JSON.stringify(which), text])];
    const choice = menu("Beside", options, () => ((beside = choice.value), showBeside()));
    choice.value = options.some(([value]) => value === beside) ? beside : "";
    const change = menu("Change", Object.entries(opening.changes).reverse().map(([name, text]) => [name, text.split(",")[0]]));
    const button = h("button", { onclick: () => branch(button, change.value) }, "Run on from this step");
    const rerun = !opening.runs[story.run_index].imported && [h("span.muted", "What if:"), change, button];
    fill(tools, choice, rerun, toggles);
  }

  async function branch(button, change) {
    const [mine, step] = [story, steppers[0].step() ?? 1];
    button.disabled = true;
    button.textContent = "Running the model…";
    const besides = await runBranch({ run_index: mine.run_index, task: mine.task, step, change });
    if (besides && mine === story) {
      story.besides = besides;
      beside = JSON.stringify(["branch", step, change]);
    }
    showBeside();
  }

  function stop() {
    steppers.forEach((each) => each.stop());
  }

  // While the next episode is on its way, a key must not tag the one that is being left.
  async function open({ run_index, task }) {
    if (!has("stepper") && !tags) return;
    if (tags) tags.show(null);
    show(await fetchStory({ run_index, task }));
  }

  const key = (name) =>
    steppers[0]?.keys[name] ? () => steppers.forEach((each) => each.keys[name]()) : tags && tags.key(name);
  const preferBeside = (which) => (beside = which ? JSON.stringify(which) : "");
  show(opening.stories[0]);
  return { element, open, key, stop, preferBeside };
}
