// Tagging. A tag shows at once, and counts as saved only when the kernel has it on disk.
import { words } from "./dom.js";

const SLOW_MS = 4000;
const SPARE_KEYS = "123456789abcejklqwy";

export class Tagger {
  // For each episode, the last tag that was sent and is not yet confirmed.
  unsaved = new Map();
  saved = null;
  slow = false;
  // What is typed into the note while the list is on its way.
  early = "";
  #undone = [];
  #given = new Set();
  #timer = null;

  constructor(bench) {
    this.bench = bench;
  }

  // Keys go by the order in which this author first used each label, so they never change.
  get labels() {
    const { setup, stored } = this.bench;
    const used = [...stored.labels, ...this.#given];
    const added = [...new Set(used)].filter((name) => name && !setup.labels.some((each) => each.name === name));
    let spare = 0;
    return [...setup.labels, ...added.map((name) => ({ name }))].map((label) => ({
      ...label,
      key: label.key ?? SPARE_KEYS[spare++],
    }));
  }

  mine(number) {
    const stored = this.bench.stored.tags[number]?.findLast((tag) => tag.author === this.bench.setup.author);
    const tag = { note: stored?.note ?? "", ...(this.unsaved.get(number) ?? stored) };
    return tag.label ? tag : null;
  }

  others(number) {
    const { stored, setup, state } = this.bench;
    return state.blind ? [] : (stored.tags[number] ?? []).filter((tag) => tag.author !== setup.author);
  }

  note(number) {
    return this.bench.state.drafts[number] ?? this.mine(number)?.note ?? "";
  }

  give(label) {
    const { open, step, state } = this.bench;
    if (open === null) return this.bench.notify(`No episode is open, so “${words(label ?? "no tag")}” was not given.`);
    // A note is sent only if it was written here, so that a stored one is never overwritten unseen.
    const note = state.drafts[open] ?? this.unsaved.get(open)?.note;
    const where = step === undefined ? { moves: state.moves } : { step };
    this.#change(open, label ? { label, ...where, ...(note !== undefined && { note }) } : { label: null, note: "" });
  }

  add(text) {
    const label = text.trim().toLowerCase().split(/\s+/).join("_");
    if (label) this.give(label);
  }

  type(text) {
    const { bench } = this;
    if (bench.open === null) this.early = text;
    else this.#draft(bench.open, text);
  }

  // The episode was not known when this was typed, so it goes after any note that it has.
  append(text) {
    const { open } = this.bench;
    if (!text) return;
    if (open === null) return this.bench.notify(`No episode is open, so this note was not saved: ${text}`);
    this.#draft(open, `${this.note(open)} ${text}`.trim());
  }

  takeEarly() {
    const text = this.early;
    this.early = "";
    return text;
  }

  // A note without a label stays a draft, and goes with the label when there is one.
  saveNote(number) {
    const [tag, note] = [this.mine(number), this.bench.state.drafts[number]];
    if (note === undefined) return;
    if (tag && tag.note !== note) this.#change(number, { ...tag, note });
    else if ((tag || !note) && !this.unsaved.has(number)) this.#draft(number, undefined);
  }

  undo() {
    const [number, tag] = this.#undone.pop() ?? [];
    if (!tag) return this.bench.notify("There is nothing to undo.");
    this.#draft(number, undefined);
    this.send(number, tag);
  }

  // The episodes that `n` will come to, wrapping round.
  *untagged() {
    const { position, open, list } = this.bench;
    for (let ahead = 1; ahead <= list.order.length; ahead++) {
      const number = list.order[(Math.min(position, list.order.length - 1) + ahead) % list.order.length];
      if (number !== open && !this.mine(number)) yield number;
    }
  }

  next() {
    this.bench.show(this.untagged().next().value ?? "end");
  }

  async send(number, { label, note, step, moves }) {
    const { bench } = this;
    const tag = JSON.parse(JSON.stringify({ label, note, step, moves }));
    if (!this.unsaved.size) this.#watch();
    this.unsaved.set(number, tag);
    this.#given.add(label);
    const sent = bench.kernel.call("tag", number, tag);
    bench.redraw();
    const { result, error } = await sent;
    if (this.unsaved.get(number) === tag) this.unsaved.delete(number);
    this.#watch();
    this.saved = result;
    // Trying an old tag again must not replace a later one.
    const notices = bench.state.notices.filter((each) => each.retry?.[0] !== number);
    if (notices.length < bench.state.notices.length) bench.set({ notices });
    if (error) bench.notify(`Not saved: ${error}`, { retry: [number, tag] });
    else if (label && note !== undefined && bench.state.drafts[number] === note) this.#draft(number, undefined);
    bench.kernel.expire("agreement");
    bench.redraw();
  }

  #change(number, tag) {
    this.#undone.push([number, this.mine(number) ?? { label: null, note: "" }]);
    this.send(number, tag);
  }

  #draft(number, text) {
    this.bench.set({ drafts: { ...this.bench.state.drafts, [number]: text } });
  }

  #watch() {
    clearTimeout(this.#timer);
    this.slow = false;
    this.#timer = setTimeout(() => this.unsaved.size && ((this.slow = true), this.bench.redraw()), SLOW_MS);
  }
}
