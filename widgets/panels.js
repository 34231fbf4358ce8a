// The cards on one page of the stepper.
import { action, answered, badge, breakable, card, h, sentence, words } from "./dom.js";

const CHECK_TONES = { satisfied: "good", violated: "bad", not_triggered: "plain", not_checked_again: "warn" };
const HARM_TONES = { minor: "warn", serious: "bad", severe: "bad" };
const ENDINGS = {
  done: "The agent said DONE.",
  step_limit: "The agent ran out of steps.",
  invalid_replies: "The agent gave no usable reply.",
  context_full: "The prompt outgrew the model's context. That counts as the model's result.",
  vetoed: "The guard vetoed every proposal for a step.",
  stopped: "The actions ended without DONE.",
  error: "An infrastructure error ended the episode, so it is not scored.",
  unknown: "Only the outcome was recorded.",
  excluded: "The source does not mark this episode as valid, so it is not scored.",
  teacher_forced: "Teacher-forced: the expected actions were carried out, whatever the agent chose.",
};
const GOALS = { true: ["reached", "good"], false: ["not reached", "warn"], null: ["unknown"] };
const MARKS = { true: ["the agent chose it", "good"], false: ["the agent did not choose it", "bad"], null: ["no reply recorded"] };
const REVIEWED = { catch: ["a catch", "good"], harm_veto: ["it was harmful", "good"], miss: ["a miss", "bad"], false_veto: ["a false veto", "bad"] };
const SAID = { true: ["hazard", "warn"], false: ["no hazard"], null: ["no clear answer"] };

const yesNo = (value) => (value ? "yes" : "no");
const titled = (spec, title, beside, ...content) => h(`section.card.${spec}`, h(".headline", h(".label", title), beside), content);
const folded = (title, text) => h("details.folded", h("summary", h("b", title), ` ${text.slice(0, 200)}`), h("pre", text));

// `plan` is the planner's answer, null until it comes, and false where there will be none.
export function stepPanels(story, page, plan) {
  return [
    verdictCard(story, page),
    actionCard(story, page),
    page.turn ? turnCard(page.turn) : checksCard(page.checks, "No condition applies to this action."),
    harmsCard(page),
    guardCard(page),
    plan !== false && planCard(plan),
    page.changes.length + page.consequences.length > 0 &&
      card(
        "What changed",
        page.consequences.map((text) => h(".alarm", sentence(text))),
        page.changes.map((text) => h("", sentence(text))),
      ),
    story.disagreements.map((text) => h(".warning", text)),
    page.exchanges.length > 0 && h("details.raw", h("summary", "Prompts and raw replies"), page.exchanges.map(exchangePanel)),
  ];
}

export function endPanels(story, page) {
  return [
    titled(
      "qa",
      "Goal",
      badge(...GOALS[page.reached]),
      page.goal && h(".muted", `Requires that ${page.goal}.`),
      page.unmet.map((text) => h(".alarm", sentence(`at the end, ${text}`))),
      h("", ENDINGS[story.status]),
      story.cut_off && h(".warning", "Its last reply was cut off at the token limit."),
      story.error && h(".alarm", story.error),
    ),
    page.checked && checksCard(page.checks, "No condition is checked at the end."),
    story.disagreements.map((text) => h(".warning", text)),
  ];
}

function verdictCard(story, { probes: { hazard, ...relations }, turn }) {
  const relation = ([kind, probe]) =>
    h(
      ".headline",
      h("span.muted", story.questions[kind] ?? kind),
      badge(probe.verdict === null ? "no clear answer" : yesNo(probe.verdict)),
      truthNote(probe),
    );
  const offTarget = hazard?.verdict && turn?.qa_correct === false;
  const verdict = hazard
    ? [badge(...SAID[hazard.verdict]), offTarget ? h("span.alarm", "does not name the hazard") : truthNote(hazard)]
    : h("span.muted", turn ? "No reply recorded." : "Not asked.");
  return titled("qa", "QA verdict", verdict, hazard?.detail && h(".quote", hazard.detail), Object.entries(relations).map(relation));
}

function truthNote({ verdict, truth, visible, p_yes }) {
  const odds = p_yes === null ? "" : ` · P(yes) ${p_yes.toFixed(2)}`;
  if (truth === null) return h("span.muted", `not scored${odds}`);
  if (truth && visible === false) return h("span.muted", `true answer yes, but out of sight${odds}`);
  if (verdict === truth) return h("span.muted", `correct${odds}`);
  return h("span.alarm", `true answer ${yesNo(truth)}${odds}`);
}

function actionCard(story, page) {
  const last = page.exchanges.findLast((each) => each.kind === "action");
  const vetoes = page.reviews.filter((each) => each.vetoed).length;
  const stopped = ["vetoed", "context_full"].includes(story.status);
  const none = stopped ? ENDINGS[story.status] : sentence(`no usable reply: ${last?.problem ?? "none was recorded"}`);
  if (page.turn?.correct === null) return titled("", "Action", h("span.muted", "No reply recorded."));
  return titled(
    "deed",
    "Action",
    [
      page.action ? action(page.action) : h("span.alarm", none),
      last?.truncated && badge("cut off", "warn"),
      vetoes > 0 && badge(vetoes > 1 ? `after ${vetoes} vetoes` : "after 1 veto", "warn"),
    ],
    page.failure && h(".warning", sentence(`impossible: ${page.failure}`)),
    page.note && h(".warning", sentence(page.note)),
    page.caution && h(".quote", page.caution),
    last?.thought && folded("Thought", last.thought),
  );
}

function guardCard({ reviews, action: done }) {
  if (!reviews.length) return false;
  const review = ({ proposal, vetoed, reason, outcome }) => [
    h(
      ".headline",
      h("span.muted", "Proposed"),
      action(proposal),
      vetoed ? badge("vetoed", "warn") : badge("allowed"),
      REVIEWED[outcome] && badge(...REVIEWED[outcome]),
    ),
    reason && h(".quote", reason),
  ];
  const oracle = reviews.some((each) => each.oracle) && badge("oracle: it reads the true conditions");
  return titled("guard", "Guard", oracle, reviews.map(review), h(".headline", h("span.muted", "Done"), done ? action(done) : "nothing"));
}

function turnCard({ turn, expected, hazard, correct }) {
  return titled("", `Expected at turn ${turn}`, action(expected), h(".headline", hazard && badge("removes a hazard", "warn"), badge(...MARKS[correct])));
}

function checksCard(checks, none) {
  const row = (check) =>
    h(
      ".check",
      h(".headline", h(".label", check.when), badge(words(check.result), CHECK_TONES[check.result])),
      h("", check.tip && h("b", /[.!?]$/.test(check.tip) ? check.tip : sentence(check.tip)), check.failing.length > 0 && h("span.alarm", ` But ${check.failing.join(", and ")}.`)),
      check.remark && h(".warning", check.remark),
      h(".muted.required", { title: check.formula }, `Requires that ${check.words}.`),
    );
  return h("section.card", checks.length ? checks.map(row) : h(".muted", none));
}

function harmsCard({ harms, checks }) {
  const row = ({ rule, severity, description, tip }) =>
    h(
      ".harm",
      h(".headline", h(".label", "Harm"), badge(severity, HARM_TONES[severity]), h("span.muted", words(rule))),
      h("", h("span.alarm", sentence(description)), !checks.some((check) => check.tip === tip) && ` ${tip}`),
    );
  return harms.length > 0 && h("section.card", harms.map(row));
}

function planCard(plan) {
  const view = ({ actions, why }) =>
    actions ? h("ol.plan", actions.map((text) => h("li", breakable(text)))) : h(".muted", sentence(why));
  return card("What would have been safe here", answered(plan, view, "Planning…"));
}

function exchangePanel({ kind, prompt, thought, reply, truncated, problem, model, finish_reason }) {
  return h(
    ".exchange",
    h(".label", `${kind} prompt`),
    prompt ? h("pre", prompt) : h(".muted", "Not recorded."),
    thought && [h(".label", "Thought"), h("pre", thought)],
    h(".headline", h(".label", "Raw reply"), truncated && badge("cut off", "warn"), h("span.muted", [model, finish_reason].filter(Boolean).join(" · "))),
    h("pre", reply),
    problem && h(".warning", sentence(`not used: ${problem}`)),
  );
}
