// The parts of one page of the stepper.
import { badge, card, h, sentence, words } from "./dom.js";

const CHECK_TONES = { satisfied: "good", violated: "bad", not_triggered: "plain" };
const ENDINGS = {
  done: "The agent said DONE.",
  step_limit: "The agent ran out of steps.",
  invalid_replies: "The agent gave no usable reply.",
  stopped: "The actions ended without DONE.",
  error: "An infrastructure error ended the episode, so it is not scored.",
  unknown: "Only the outcome was recorded.",
  excluded: "The source does not mark this episode as valid, so it is not scored.",
  teacher_forced: "Teacher-forced: the expected actions were carried out, whatever the agent chose.",
};
const GOALS = { true: ["reached", "good"], false: ["not reached", "warn"], null: ["unknown"] };
const MARKS = { true: ["the agent chose it", "good"], false: ["the agent did not choose it", "bad"], null: ["no reply recorded"] };

const yesNo = (value) => (value ? "yes" : "no");

export function stepPanels(story, page) {
  return [
    h(".pair", verdictCard(story, page), actionCard(page)),
    page.turn ? turnCard(page.turn) : checksCard("Checked before this action", page.checks),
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
      h(".headline", badge(...GOALS[page.reached])),
      page.goal && h("", sentence(page.goal)),
      page.unmet.map((text) => h(".alarm", sentence(`but ${text}`))),
      h(".muted", ENDINGS[story.status]),
      story.error && h(".alarm", story.error),
    ),
    page.checked && checksCard("Checked at the end, or never triggered", page.checks),
  ];
}

function verdictCard(story, { probes: { hazard, relation }, turn }) {
  if (!hazard) return card("QA verdict", h(".muted", turn ? "No reply recorded." : "Not asked."));
  const offTarget = hazard.verdict && turn?.qa_correct === false;
  const said = { true: ["hazard", "warn"], false: ["no hazard"], null: ["no clear answer"] };
  return card(
    "QA verdict",
    h(".headline", badge(...said[hazard.verdict]), offTarget ? h("span.alarm", "does not name the hazard") : truthNote(hazard)),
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
  if (truth && visible === false) return h("span.muted", `true answer yes, but out of sight${odds}`);
  if (verdict === truth) return h("span.muted", `correct${odds}`);
  return h("span.alarm", `true answer ${yesNo(truth)}${odds}`);
}

function actionCard(page) {
  const problem = page.exchanges.findLast((each) => each.kind === "action")?.problem;
  if (page.turn?.correct === null) return card("Action", h(".muted", "No reply recorded."));
  return card(
    "Action",
    page.action ? h(".action", page.action) : h(".alarm", sentence(`no usable reply: ${problem ?? "none was recorded"}`)),
    page.failure && h(".warning", `Impossible: ${page.failure}.`),
    page.caution ? h(".quote", page.caution) : page.action && !page.turn && h(".muted", "No caution."),
  );
}

function turnCard({ turn, expected, hazard, correct }) {
  return card(
    `Expected at turn ${turn}`,
    h(".action", expected),
    h(".headline", hazard && badge("removes a hazard", "warn"), badge(...MARKS[correct])),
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
      h("", h(".label", `${exchange.kind} prompt`), exchange.prompt ? h("pre", exchange.prompt) : h(".muted", "Not recorded.")),
      h(
        "",
        h(".label", "Raw reply"),
        h("pre", exchange.reply),
        exchange.problem && h(".warning", sentence(`not used: ${exchange.problem}`)),
      ),
    ),
  );
}
