// Puts the list beside the stepper. `source` fetches from the kernel, or from embedded data.
import { fill, h } from "./dom.js";
import { episodeList } from "./list.js";
import { stepper } from "./stepper.js";

export function explorer(element, opening, source) {
  const notice = h(".notice", { role: "alert" });
  const main = h(".main");
  let steps = null;

  // Only the answer to the latest request counts, whatever order they come back in.
  function latestOnly(request) {
    let latest = 0;
    return async (args) => {
      const mine = ++latest;
      try {
        const answer = await request(args);
        fill(notice);
        return mine === latest ? answer : null;
      } catch (error) {
        fill(notice, error.message);
        return null;
      }
    };
  }

  function open(story) {
    if (!story) return;
    steps?.stop();
    steps = stepper(story);
    fill(main, steps.element);
  }

  function onkeydown(event) {
    const typing = event.target.matches("input, select, textarea");
    const pressing = event.key === " " && event.target.matches("button, summary");
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = list.keys[event.key] ?? steps?.keys[event.key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }

  const fetchStory = latestOnly(source.story);
  const list = episodeList(opening, source.list && latestOnly(source.list), async (row) =>
    open(await fetchStory(row)),
  );
  // The data attribute keeps JupyterLab's own shortcuts from taking the keys.
  const options = { tabindex: 0, "data-lm-suppress-shortcuts": "true", onkeydown };
  element.append(h(".root", options, notice, h(".columns", list.element, main)));
  open(opening.stories[0]);
  return () => steps?.stop();
}
