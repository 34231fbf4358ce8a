// The bar of labels, the note, and what has become of the last tag.
import { button, h, words } from "./dom.js";

export function tagBar(bench, tagger) {
  const { open, listed } = bench;
  const given = tagger.mine(open);
  const idle = listed && open === null;
  const press = (name) => bench.act(() => tagger.give(tagger.mine(bench.open)?.label === name ? null : name));
  const chip = ({ name, meaning, key }) =>
    h(
      "button.chip",
      { title: meaning, "aria-pressed": String(given?.label === name), disabled: idle, onclick: () => press(name) },
      key && h("kbd", key),
      words(name),
    );
  const command = (key, text, deed) => h("button.chip", { onclick: () => bench.act(deed) }, h("kbd", key), text);
  return h(
    ".tagging",
    h(".chips", h("span.contents", tagger.labels.map(chip)), newLabel(bench, tagger)),
    h(
      ".noting",
      noteField(bench, tagger),
      command("n", "Next untagged", () => tagger.next()),
      command("u", "Undo", () => tagger.undo()),
      given?.step && h("button.link", { onclick: () => bench.goTo(given.step - 1) }, `tagged at step ${given.step}`),
      status(bench, tagger),
    ),
  );
}

// The field is never disabled: it would drop the focus, and what is typed would act as keys.
function noteField(bench, tagger) {
  const waiting = !bench.listed || bench.open === null;
  function onblur() {
    const early = tagger.takeEarly();
    bench.act(() => (tagger.append(early), tagger.saveNote(bench.open)));
    bench.redraw();
  }
  return h("input.note", {
    placeholder: `Note by ${bench.setup.author} (t)`,
    "aria-label": "Note",
    value: waiting ? tagger.early : tagger.note(bench.open),
    oninput: (event) => tagger.type(event.target.value),
    onblur,
  });
}

// Only Enter adds the label. Escape empties the field, and a click elsewhere leaves it as it is.
function newLabel(bench, tagger) {
  function onkeydown({ key, target, isComposing }) {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    const text = target.value;
    bench.set({ newLabel: "" });
    if (key === "Enter") bench.act(() => tagger.add(text));
  }
  return h("input.added", {
    placeholder: "New label",
    "aria-label": "New label",
    maxlength: 60,
    value: bench.state.newLabel,
    oninput: (event) => bench.set({ newLabel: event.target.value }),
    onkeydown,
  });
}

function status(bench, tagger) {
  const { unsaved, saved, slow } = tagger;
  const { drafts, notices } = bench.state;
  const failed = notices.filter((each) => each.retry).length;
  const drafted = drafts[bench.open] !== undefined;
  const again = () => [...unsaved].forEach(([number, tag]) => tagger.send(number, tag));
  const restarted = "They are saved when it is free. If it was restarted, they are lost: run this cell again.";
  const [, tone, text, title] = [
    [unsaved.size && slow, "warn", `${unsaved.size} waiting for the kernel`, restarted],
    [unsaved.size, "plain", unsaved.size > 1 ? `Saving ${unsaved.size}…` : "Saving…"],
    [failed, "bad", `${failed} not saved`],
    [drafted && !tagger.mine(bench.open), "warn", "A label saves the note"],
    [drafted, "warn", "Enter saves the note"],
    [saved, "good", saved && `Saved ${saved.name}: ${words(saved.label ?? "no tag")}`],
    [true, "plain", ""],
  ].find(([applies]) => applies);
  return [
    h(`span.status.outcome.${tone}`, { role: "status", title: title ?? text }, text),
    slow && unsaved.size > 0 && button("Send again", again),
  ];
}
