// The workbench's one state, and the ways to change it. The page writes the trait `_state`, and the
// kernel answers in `_list` and `_tags`, so a reloaded page comes back as it was.
// An episode is known by its number. The page holds the numbers of the whole list, so it always
// knows which episode an input is for, however far the kernel lags.
import { same } from "./dom.js";
import { jsonTrait, kernelOf } from "./kernel.js";

const PLAY_MS = 1200;
const DWELL_MS = 500;
export const FAR = 1e6;

export class Bench {
  acting = false;
  #held = [];
  #player = null;
  #dwelling = null;

  constructor(model, redraw) {
    Object.assign(this, { model, redraw, setup: JSON.parse(model.get("_setup")) });
    this.kernel = kernelOf(model, redraw, this.setup);
    const unpack = (list) => ({ ...list, order: numbersIn(list.order) });
    const traits = { state: jsonTrait(model, "_state"), list: jsonTrait(model, "_list", unpack), stored: jsonTrait(model, "_tags") };
    for (const [name, get] of Object.entries(traits)) Object.defineProperty(this, name, { get });
  }

  has(part) {
    return this.setup.parts.includes(part);
  }

  set(changes) {
    this.model.set("_state", JSON.stringify({ ...this.state, ...changes }));
    this.model.save_changes();
  }

  // A notice stays until it is dismissed, beside what caused it: the tag bar, or the tools.
  notify(text, more = {}) {
    this.set({ notices: [...this.state.notices.filter((each) => each.text !== text), { text, at: "tags", ...more }] });
  }

  dismiss(notice) {
    this.set({ notices: this.state.notices.filter((each) => each.text !== notice.text) });
  }

  // The list.

  get listed() {
    return this.list.id === this.state.query.id;
  }

  // Null while the list is on its way, if it is empty, and after its last episode.
  get open() {
    const { open } = this.state;
    if (!this.listed || open === "end") return null;
    return open ?? this.list.order[0] ?? null;
  }

  get position() {
    return this.state.open === "end" ? this.list.order.length : this.list.order.indexOf(this.open);
  }

  filter(changes, more = {}) {
    const dropped = this.#held.splice(0).length;
    const query = { ...this.state.query, ...changes, id: Math.random().toString(36).slice(2) };
    this.pause();
    this.set({ query, open: null, start: 0, moves: [], ...more });
    if (dropped) this.notify("The list changed again before it had loaded, so the keys pressed meanwhile were not applied.");
  }

  // Input that comes before its list does is kept for the episode that will open.
  act(deed) {
    this.#held.push(deed);
    this.release();
  }

  // A deed changes the state, which leads back here. The next must wait until it is over.
  release() {
    if (this.acting) return;
    this.acting = true;
    try {
      while (this.listed && this.#held.length) this.#held.shift()();
    } finally {
      this.acting = false;
    }
  }

  show(open) {
    const at = this.list.order.indexOf(open);
    this.pause();
    this.set({ open, moves: [], ...(at >= 0 && { start: at - (at % this.setup.page) }) });
  }

  // Past the last episode none is open, so that a key meant for the next cannot tag the last again.
  move(by) {
    const to = this.position + by;
    if (to >= 0 && this.list.order.length) this.show(this.list.order[to] ?? "end");
  }

  // The steppers. Both show the same step, which is counted from where the episode opens, so that
  // the arrows work before it has loaded.

  get stories() {
    if (this.open === null) return [];
    const { beside } = this.state;
    const other = beside && this.kernel.ask("beside", [this.open, beside], 1);
    const absent = !beside || other?.result === null || (!this.kernel.live && other.error);
    return [this.#drawn(this.kernel.ask("story", [this.open]), null), ...(absent ? [] : [this.#drawn(other, beside)])];
  }

  // A story whose frames were not stored comes with the first, and the others follow.
  #drawn(answer, which) {
    return (answer?.result?.undrawn && this.kernel.live && this.kernel.ask("drawn", [this.open, which], which ? 1 : 0)) || answer;
  }

  get lastIndex() {
    return Math.max(...this.stories.map((each) => (each?.result?.pages.length ?? 1) - 1));
  }

  get index() {
    const [story, last] = [this.stories[0]?.result, this.lastIndex];
    return story && this.state.moves.reduce((at, by) => Math.max(0, Math.min(last, at + by)), story.opens_at);
  }

  // The last page shows the end, and a tag or a branch made there goes to the last step.
  get step() {
    const story = this.stories[0]?.result;
    return story && (Math.min(this.index + 1, story.pages.length - 1) || null);
  }

  turn(by) {
    this.pause();
    this.set({ moves: this.index === undefined ? [...this.state.moves, by] : [-FAR, this.index, by] });
  }

  goTo(index) {
    this.pause();
    this.set({ moves: [-FAR, index] });
  }

  // The first step at which the two episodes act differently, or -1.
  get difference() {
    const [a, b] = this.stories.map((each) => each?.result?.pages);
    const deed = (page) => [page?.action, page?.failure, page?.step];
    return a && b ? a.findIndex((page, at) => !same(deed(page), deed(b[at]))) : -1;
  }

  get playing() {
    return this.#player !== null;
  }

  play() {
    if (this.playing || this.index === undefined) return this.pause(), this.redraw();
    if (this.index === this.lastIndex) this.goTo(0);
    this.#player = setInterval(() => {
      const next = this.index + 1;
      if (!(next < this.lastIndex)) this.pause();
      this.set({ moves: [-FAR, next] });
    }, PLAY_MS);
    this.redraw();
  }

  pause() {
    clearInterval(this.#player);
    this.#player = null;
  }

  // Whether the reader has stayed on this step. The planner is asked only then.
  get dwelt() {
    const at = [this.open, this.index];
    if (!same(at, this.#dwelling?.at)) {
      clearTimeout(this.#dwelling?.timer);
      const timer = setTimeout(() => ((this.#dwelling.over = true), this.redraw()), DWELL_MS);
      this.#dwelling = { at, timer };
    }
    return Boolean(this.#dwelling.over);
  }

  // Cells of the notebook, and other people, may have added tags, branches or diagnoses.
  refresh() {
    if (!this.kernel.live) return;
    this.kernel.call("refresh");
    this.kernel.expire("findings", "menus", "causes", "agreement");
    this.redraw();
  }

  close() {
    this.pause();
    clearTimeout(this.#dwelling?.timer);
    this.kernel.close();
  }
}

function numbersIn(order) {
  if (Array.isArray(order)) return order;
  return new Int32Array(Uint8Array.from(atob(order), (byte) => byte.charCodeAt(0)).buffer);
}
