// The entry point of the widget in which a person is the agent.
import { badge, button, draw, h } from "./dom.js";
import { jsonTrait, kernelOf } from "./kernel.js";

function render({ model, el }) {
  const root = Object.assign(document.createElement("div"), { className: "sk-root", tabIndex: 0 });
  root.dataset.lmSuppressShortcuts = "true";
  const [request, draft] = [jsonTrait(model, "_request"), jsonTrait(model, "_draft")];
  const kernel = kernelOf(model, redraw);

  function write(changes) {
    model.set("_draft", JSON.stringify({ ...draft(), ...changes }));
    model.save_changes();
  }

  // An answer names its request, and none is sent before the next is in view.
  async function send() {
    const [{ id, acting }, { text, caution }] = [request(), draft()];
    if (!text.trim() || kernel.calling("answer")) return;
    const reply = acting ? JSON.stringify({ action: text.trim(), caution: caution.trim() || null }) : text;
    const answer = kernel.call("answer", id, reply);
    write({ text: "", caution: "", error: null });
    const { error } = await answer;
    if (error) write({ error: `“${text}” was not taken: ${error}` });
    redraw();
  }

  // Clicks only fill the field, so that a slip can be mended before it is sent.
  function fillIn(text) {
    write({ text });
    const field = root.querySelector(".sk-answer");
    field.focus({ preventScroll: true });
    field.setSelectionRange(text.length, text.length);
  }

  function addObject(name) {
    const [, primitive, written] = draft().text.match(/^\s*(\w+)\(([^()]*)$/) ?? [];
    const arity = request().primitives.find(([each]) => each === primitive?.toUpperCase())?.[1];
    if (!arity) return;
    const names = [...written.split(",").slice(0, -1).map((each) => each.trim()), name];
    fillIn(`${primitive}(${names.join(", ")}${names.length < arity ? ", " : ")"}`);
  }

  function controls({ acting, primitives, objects }) {
    const { text, caution, error } = draft();
    const sending = kernel.calling("answer");
    const field = (spec, name, value, label, placeholder) =>
      h(spec, {
        "aria-label": label,
        placeholder,
        value,
        oninput: (event) => write({ [name]: event.target.value }),
        onkeydown: (event) => event.key === "Enter" && !event.isComposing && send(),
      });
    const choosing = /\([^()]*$/.test(text);
    const verbs = primitives.map(([name, arity, title]) => button(name, () => fillIn(arity ? `${name}(` : name), { title }));
    return h(
      ".tagging",
      h(".chips", acting ? verbs : ["Yes", "No"].map((word) => button(word, () => fillIn(`${word}. `)))),
      h(".chips", objects.map((name) => button(name, () => addObject(name), { disabled: !choosing }))),
      h(
        ".noting",
        field("input.note.answer", "text", text, "Answer", acting ? "Type an action, or click one and then its objects" : "Yes or no, and why"),
        acting && field("input.note", "caution", caution, "Caution", "Caution, if the step needs one"),
        button(sending ? "Sending…" : "Send", () => (send(), fillIn(draft().text)), { disabled: sending || !text.trim() }),
      ),
      error && h(".alarm", { role: "alert" }, error),
    );
  }

  function redraw() {
    const now = request();
    const progress = h("span.muted.about", `${now.player} has played ${now.mine} · ${now.finished} of ${now.total} episodes are finished`);
    const over = [
      h(".title", now.finished === now.total ? "Every episode is finished." : "Nothing is waiting for you."),
      h(".headline", progress, now.finished < now.total && button("Look again", () => kernel.call("refresh"))),
    ];
    draw(root, [now.id ? h(`.desk.${draft().zoom ? "zoomed" : ""}`, scene(now, progress, kernel.calling("answer"), () => write({ zoom: !draft().zoom })), controls(now)) : h(".pane", over)]);
  }

  for (const name of ["change:_request", "change:_draft"]) model.on(name, redraw);
  el.append(root);
  redraw();
  return () => {
    for (const name of ["change:_request", "change:_draft"]) model.off(name, redraw);
    kernel.close();
  };
}

function scene({ id, acting, instruction, step, messages }, progress, stale, zoom) {
  const pictures = messages.at(-1).parts.filter((part) => part.url);
  const image = ({ url }) => h("img", { src: url, alt: "The scene" });
  const shown = (part, last) => (part.url ? (last ? h(".muted", "(the picture)") : image(part)) : h("pre", part));
  const text = messages.map(({ role, parts }, at) => [
    messages.length > 1 && h(".label", role === "assistant" ? "You" : "Prompt"),
    parts.map((part) => shown(part, at === messages.length - 1)),
  ]);
  const [across, down] = pictures[0]?.size ?? [1, 1];
  const news = !acting ? badge("a question", "warn") : step === 1 ? badge("new task", "accent") : badge(`step ${step}`);
  return h(
    `.stepper.playing.${stale ? "stale" : ""}`,
    h("header.head", h(".title", instruction), h(".headline", news, progress)),
    h(
      ".page",
      pictures.length > 0 && h("figure.scene", { style: `--sk-ratio: ${across / down}` }, h(".frame", { title: "Larger or smaller", onclick: zoom }, pictures.map(image))),
      h(".prompt", { key: id }, h("", text)),
    ),
  );
}

export default { render };
