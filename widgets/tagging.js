// Tagging by key or click. "Saved" shows only once the kernel has the tag on disk.
import { card, fill, h, words } from "./dom.js";

export function tagger({ opening, source, step, onTag, onNext }) {
  const [chips, others] = [h(".chips"), h(".muted")];
  const status = h("span.status", { role: "status" });
  const note = h("input.note", { placeholder: "Note (t)", "aria-label": "Note", oninput: draft, onchange: saveNote, onkeydown: leave });
  const added = h("input.added", { placeholder: "New label", "aria-label": "New label", onchange: addLabel, onkeydown: leave });
  const undone = [];
  const drafts = new Map();
  let taxonomy = opening.taxonomy;
  let story = null;
  // One write at a time, so that quick keys reach the disk in the order in which they came.
  let queue = Promise.resolve();

  const id = (of) => `${of.run_index}/${of.task}`;
  const mine = (of) => of.tags.findLast((tag) => tag.author === opening.author);
  const say = (text, tone) => fill(status, h(`span.outcome.${tone}`, text));

  function write(target, next, remember = true) {
    say("Saving…", "plain");
    queue = queue.then(async () => {
      const before = mine(target);
      const { label = null, note = "", step = null } = next() ?? {};
      try {
        const answer = await source.tag({ run_index: target.run_index, task: target.task, label, note, step });
        if (remember) undone.push([target, before]);
        if (drafts.get(id(target)) === note) drafts.delete(id(target));
        taxonomy = answer.taxonomy;
        for (const each of [target, story]) if (each && id(each) === id(target)) each.tags = answer.tags;
        onTag(target);
        draw();
        say(`Saved ${target.task}: ${label ? words(mine(target).label) : "no tag"}`, "good");
      } catch (error) {
        say(`Not saved: ${error.message}`, "bad");
      }
    });
  }

  function give(label) {
    if (!story) return;
    const tag = label && { label, note: note.value, step: step() };
    write(story, () => tag);
  }

  function draft() {
    if (story) drafts.set(id(story), note.value);
  }

  function saveNote() {
    const [target, text] = [story, note.value];
    if (!target) return;
    queue = queue.then(() => {
      if (mine(target)) write(target, () => ({ ...mine(target), note: text }));
      else say("Not saved yet: choose a label, and the note goes with it.", "warn");
    });
  }

  function addLabel() {
    if (added.value.trim()) give(added.value);
    added.value = "";
  }

  function leave(event) {
    if (event.key === "Enter") event.target.closest(".sk-root").focus({ preventScroll: true });
  }

  function undo() {
    queue = queue.then(() => {
      const [target, before] = undone.pop() ?? [];
      target ? write(target, () => before, false) : say("Nothing to undo.", "plain");
    });
  }

  function next() {
    const from = story;
    queue = queue.then(() => from && onNext(from));
  }

  function draw() {
    if (!story) return;
    const given = mine(story);
    const chip = ({ name, meaning, key }) =>
      h(
        "button.chip",
        { title: meaning, "aria-pressed": String(given?.label === name), onclick: () => press(name) },
        key && h("kbd", key),
        words(name),
      );
    fill(chips, taxonomy.map(chip), added);
    note.value = drafts.get(id(story)) ?? given?.note ?? "";
    const theirs = story.tags.filter((tag) => tag !== given);
    fill(others, theirs.map((tag) => h("", `${tag.author}: ${words(tag.label)}`, tag.note && ` · ${tag.note}`)));
  }

  function press(name) {
    element.closest(".sk-root").focus({ preventScroll: true });
    give(story && mine(story)?.label === name ? null : name);
  }

  const button = (key, text, onclick) => h("button.chip", { onclick }, h("kbd", key), text);
  const element = h(
    ".tagging",
    h(".headline", h(".label", "Tag as"), h("span.muted", opening.author), status),
    chips,
    h(".noting", note, button("n", "Next untagged", next), button("u", "Undo", undo)),
    others,
  );
  const keys = { n: next, u: undo, t: () => note.focus(), Delete: () => give(null) };
  return {
    element,
    show: (told) => ((story = told), draw()),
    key: (name) => {
      const label = taxonomy.find((each) => each.key === name);
      return label ? () => give(label.name) : keys[name];
    },
  };
}

export function agreement({ ask }) {
  const table = h(".agreement");
  const figure = (value) => (value === null ? "undefined" : value.toFixed(2));
  ask("agreement")({}).then((rows) => {
    const head = ["Between", "n", "Agree", "Cohen's kappa"].map((text) => h(".muted", text));
    const cells = rows?.map((row) => [
      h("", `${row.a} and ${row.b}`),
      h("", row.n),
      h("", figure(row.observed)),
      h("", h("b", figure(row.kappa)), row.kappa_low !== null && ` [${figure(row.kappa_low)}, ${figure(row.kappa_high)}]`),
    ]);
    fill(table, cells?.length ? [head, cells] : h(".muted", "No episode has two labels to compare yet."));
  });
  return h(".overview", card("Agreement", table));
}
