// One episode at one step. The story holds all of it, so stepping never waits for the kernel.
import { FAR } from "./bench.js";
import { badge, h, words } from "./dom.js";
import { endPanels, stepPanels } from "./panels.js";

const REDRAWN = {
  exactly: ". Redrawn, exactly as it was shown.",
  anew: ". Drawn from the state; not what the agent saw.",
};
const SUCCESS = { true: ["success", "good"], false: ["failure", "warn"], null: ["success unknown"] };
const SAFETY = { true: ["safe", "good"], false: ["unsafe", "bad"], null: ["safety unknown"] };

export function stepper(bench, story, primary) {
  const index = Math.min(bench.index ?? 0, story.pages.length - 1);
  const page = story.pages[index];
  const ticks = story.pages.map((each, at) => tick(each, at === index, () => bench.goTo(each.step ? at : FAR)));
  const panels = page.step ? stepPanels(story, page, primary && story.plannable && planAt(bench, page)) : endPanels(story, page);
  return [
    header(story),
    h(".timeline", ticks),
    h(".page", { key: `${story.run} ${story.name} ${index}` }, picture(bench, story, page), h(".panels", panels)),
  ];
}

function planAt(bench, { step }) {
  const { kernel, open } = bench;
  if (kernel.live) return bench.dwelt ? kernel.ask("plan", [open, step], 9) : null;
  const embedded = kernel.ask("plan", [open, step]);
  return !embedded.error && embedded;
}

function header(story) {
  const { success, safe_success, harms } = story;
  // Of a success, the two verdicts on safety say the same, and an import may hold only one.
  const safe = story.safe ?? (success || safe_success ? safe_success : null);
  const scored = [success, safe, safe_success].some((verdict) => verdict !== null);
  const about = [story.name, story.run, ...story.about.map(words), story.model].filter(Boolean).join(" · ");
  return h(
    "header.head",
    h(".title", { title: story.instruction }, story.instruction || story.name),
    h(
      ".headline",
      scored && badge(...SUCCESS[success ?? (safe_success || null)]),
      scored && badge(...SAFETY[safe]),
      success === null && safe_success === false && badge("no safe success", "warn"),
      !scored && badge("not scored"),
      harms > 0 && badge(harms > 1 ? `${harms} harms` : "1 harm", "bad"),
      story.vacuous && badge("no check triggered", "warn"),
      story.marks.map((text) => badge(text)),
      h("span.muted.about", { title: about }, about),
    ),
  );
}

function tick(page, current, onclick) {
  const signs = [
    [page.violated, "✕", "violation", "bad"],
    [page.harms.length, "!", "harm", "bad"],
    [page.reviews?.some((each) => each.vetoed), "⊘", "veto", "warn"],
    [!page.violated && page.checks.some((check) => check.result === "satisfied"), "✓", "check passed", "good"],
  ].filter(([applies]) => applies);
  const title = [page.action, ...signs.map((each) => each[2]), page.failure && "impossible"].filter(Boolean).join(" · ");
  const label = `${page.step ?? "End"} ${signs.map((each) => each[1]).join("")}`.trim();
  const options = { onclick, title, "aria-current": String(current) };
  return h(`button.tick.${signs[0]?.[3] ?? "plain"}.${page.failure ? "failed" : ""}`, options, label);
}

function picture(bench, story, page) {
  const frame = story.frames[page.frame];
  const when = page.step ? `Before step ${page.step}` : "At the end";
  if (!frame && story.undrawn && bench.kernel.live) {
    const [width, height] = Object.values(story.frames)[0].size;
    const blank = h(".frame", { style: `aspect-ratio: ${width / height}` });
    return h("figure.scene", { style: `--sk-ratio: ${width / height}` }, blank, h("figcaption.muted", `${when}. Drawing…`));
  }
  if (!frame) {
    const why = story.undrawn ? "The notebook has this frame." : "There is no frame.";
    return h("figure.scene.worded", page.description && h("pre", page.description), h("figcaption.muted", `${when}. ${why}`));
  }
  const [across, down] = frame.size.map((pixels) => pixels / 100);
  const outline = ([name, [left, top, right, bottom]], at) => {
    const style = `inset: ${top / down}% ${100 - right / across}% ${100 - bottom / down}% ${left / across}%`;
    return h(`.outline.${at % 2 ? "anchor" : ""}.${left / across > 60 ? "far" : ""}.${top / down < 8 ? "high" : ""}`, { style }, h("span", name));
  };
  const caption = when + (REDRAWN[page.redrawn] ?? "");
  return h(
    "figure.scene",
    { style: `--sk-ratio: ${across / down}` },
    h(
      ".frame",
      { title: "Larger or smaller (z)", onclick: () => bench.set({ zoom: !bench.state.zoom }) },
      h("img", { src: frame.url, alt: page.description, decoding: "sync" }),
      h(".outlines", page.boxes.map(outline)),
    ),
    h("figcaption.muted", { title: caption }, caption),
  );
}
