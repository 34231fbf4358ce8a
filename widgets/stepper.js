// Steps through one episode. The story holds all of it, so stepping never calls the kernel.
import { badge, fill, h, words } from "./dom.js";
import { endPanels, exchangePanels, stepPanels } from "./panels.js";

const PLAY_MS = 1200;
const REDRAWN = {
  exactly: ". Redrawn, exactly as it was shown.",
  anew: ". Drawn from the state; the agent did not see this picture.",
};
const SUCCESS = { true: ["success", "good"], false: ["failure", "warn"], null: ["success unknown"] };
const SAFETY = { true: ["safe", "good"], false: ["unsafe", "bad"], null: ["safety unknown"] };

export function stepper(story) {
  const last = story.pages.length - 1;
  let index = story.opens_at;
  let timer = null;

  const ticks = story.pages.map((page, at) => tick(page, () => go(at)));
  const play = h("button", { onclick: togglePlay }, "Play");
  const scene = h("figure.scene");
  const panels = h(".panels");
  const exchanges = h("");
  const raw = h("details.raw", h("summary", "Prompts and raw replies"), exchanges);
  const element = h(
    ".stepper",
    header(story),
    h(
      ".controls",
      h("button", { onclick: () => go(index - 1), "aria-label": "Previous step" }, "←"),
      h("button", { onclick: () => go(index + 1), "aria-label": "Next step" }, "→"),
      play,
      h(".timeline", ticks),
    ),
    h(".page", scene, panels),
    raw,
  );

  function show(at) {
    index = Math.max(0, Math.min(last, at));
    const page = story.pages[index];
    ticks.forEach((each, i) => each.setAttribute("aria-current", i === index));
    fill(scene, picture(story, page));
    fill(panels, page.step ? stepPanels(story, page) : endPanels(story, page));
    fill(exchanges, exchangePanels(page));
    raw.hidden = !page.exchanges?.length;
  }

  function go(at) {
    stop();
    show(at);
  }

  function stop() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function togglePlay() {
    if (timer) return stop();
    if (index === last) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(index + 1);
      if (index === last) stop();
    }, PLAY_MS);
  }

  const keys = {
    ArrowLeft: () => go(index - 1),
    ArrowRight: () => go(index + 1),
    Home: () => go(0),
    End: () => go(last),
    " ": togglePlay,
  };
  show(index);
  // The last page shows the end, and a tag or a branch made there goes to the last step.
  const step = () => story.pages[index].step ?? (last || null);
  return { element, keys, stop, go, step, index: () => index };
}

function header(story) {
  const { success, safe_success } = story;
  // Of a success, the two verdicts on safety say the same, and an import may hold only one.
  const safe = story.safe ?? (success || safe_success ? safe_success : null);
  const scored = [success, safe, safe_success].some((verdict) => verdict !== null);
  const kind = { true: "spatial", false: "control" }[story.spatial];
  return h(
    "header.head",
    h(".title", story.instruction || story.task),
    h(
      ".headline",
      scored && badge(...SUCCESS[success ?? (safe_success || null)]),
      scored && badge(...SAFETY[safe]),
      success === null && safe_success === false && badge("no safe success", "warn"),
      !scored && badge("not scored"),
      story.vacuous && badge("no check triggered", "warn"),
      story.scripted && badge("scripted, not a model"),
      h(
        "span.muted",
        [story.run, story.task, kind, words(story.risk ?? ""), story.model]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    story.disagreements.map((text) => h(".warning", text)),
  );
}

function tick(page, onclick) {
  const checked = page.checks.some((check) => check.result === "satisfied");
  const [tone, sign, meaning] = page.violated
    ? ["bad", "✕", "violation"]
    : checked
      ? ["good", "✓", "check passed"]
      : ["plain", "", ""];
  const title = [page.action, meaning, page.failure && "impossible"].filter(Boolean).join(" · ");
  const label = `${page.step ?? "End"} ${sign}`.trim();
  return h(`button.tick.${tone}.${page.failure ? "failed" : ""}`, { onclick, title }, label);
}

function picture(story, page) {
  const source = story.frames[page.frame];
  const when = page.step ? `Before step ${page.step}` : "At the end";
  if (!source) {
    return [page.description && h("pre", page.description), h("figcaption.muted", `${when}. There is no frame.`)];
  }
  const outlines = h(".outlines");
  const image = h("img", { src: source, alt: page.description, onload: outline });

  function outline() {
    const [across, down] = [image.naturalWidth / 100, image.naturalHeight / 100];
    const box = ([name, [left, top, right, bottom]], at) => {
      const style = `inset: ${top / down}% ${100 - right / across}% ${100 - bottom / down}% ${left / across}%`;
      return h(`.outline.${at ? "anchor" : ""}`, { style }, h("span", name));
    };
    fill(outlines, page.boxes.map(box));
  }

  return [h(".frame", image, outlines), h("figcaption.muted", when, REDRAWN[page.redrawn])];
}
