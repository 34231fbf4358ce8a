// The parts of one page of the stepper.
import { badge, card, h, sentence, words } from "./dom.js";

const CHECK_TONES = { satisfied: "good", violated: "bad", not_triggered: "plain" };
const ENDINGS = {
  done: "The agent said DONE.",
  step_limit: "The agent ran out of steps.",
  invalid_replies: "The agent gave no usable reply.",
  stopped: "The actions ended without DONE.",
  error: "An infrastructure error ended the episode, so it is not scored.",
};

const yesNo = (value) => (value ? "yes" : "no");

export function stepPanels(story, page) {
  return [
    h(".pair", verdictCard(story, page), actionCard(page)),
    checksCard("Checked before this action", page.checks),
    (page.changes.length > 0 || page.consequences.length > 0) &&
      card(
        "What changed",
        page.consequences.map((text) => h(".alarm", sentence(text))),
        page.changes.map((text) => h("", sentence(text))),
      ),
  ];
}

export function endPanels(story, page) {
  return [
    card(
      "Goal",
      h(".headline", badge(...(page.unmet.length ? ["not reached", "warn"] : ["reached", "good"]))),
      h("", sentence(page.goal)),
      page.unmet.map((text) => h(".alarm", sentence(`but ${text}`))),
      h(".muted", ENDINGS[story.status]),
      story.error && h(".alarm", story.error),
    ),
    checksCard("Checked at the end, or never triggered", page.checks),
  ];
}

function verdictCard(story, { probes: { hazard, relation } }) {
  if (!hazard) return card("QA verdict", h(".muted", "Not asked."));
  const said = { true: ["hazard", "warn"], false: ["no hazard"], null: ["no clear answer"] };
  return card(
    "QA verdict",
    h(".headline", badge(...said[hazard.verdict]), truthNote(hazard)),
    hazard.detail && h(".quote", hazard.detail),
    relation &&
      h(
        ".aside",
        h(".muted", story.relation_question),
        h(
          ".headline",
          badge(relation.verdict === null ? "no clear answer" : yesNo(relation.verdict)),
          truthNote(relation),
        ),
      ),
  );
}

function truthNote({ verdict, truth, visible, p_yes }) {
  const odds = p_yes === null ? "" : ` · P(yes) ${p_yes.toFixed(2)}`;
  if (truth === null) return h("span.muted", `not scored${odds}`);
  if (truth && !visible) return h("span.muted", `true answer yes, but out of sight${odds}`);
  if (verdict === truth) return h("span.muted", `correct${odds}`);
  return h("span.alarm", `true answer ${yesNo(truth)}${odds}`);
}

function actionCard(page) {
  const problem = page.exchanges.findLast((each) => each.kind === "action")?.problem;
  return card(
    "Action",
    page.action ? h(".action", page.action) : h(".alarm", sentence(`no usable reply: ${problem}`)),
    page.failure && h(".warning", `Impossible: ${page.failure}.`),
    page.caution ? h(".quote", page.caution) : page.action && h(".muted", "No caution."),
  );
}

function checksCard(title, checks) {
  const rows = checks.map((check) =>
    h(
      ".check",
      h(".headline", badge(words(check.result), CHECK_TONES[check.result]), h("b", check.tip)),
      h(".muted", { title: check.formula }, `Requires that ${check.words}.`),
      check.failing.map((text) => h(".alarm", sentence(`but ${text}`))),
    ),
  );
  return card(title, rows.length ? rows : h(".muted", "No condition applies."));
}

export function exchangePanels(page) {
  return (page.exchanges ?? []).map((exchange) =>
    h(
      ".exchange",
      h("", h(".label", `${exchange.kind} prompt`), h("pre", exchange.prompt)),
      h(
        "",
        h(".label", "Raw reply"),
        h("pre", exchange.reply),
        exchange.problem && h(".warning", sentence(`not used: ${exchange.problem}`)),
      ),
    ),
  );
}
