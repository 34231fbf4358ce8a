// Views describe elements with `h`, and `draw` changes the page to match. An element that is still
// wanted is kept, and with it the focus, the caret and the scroll position.
// Strings only ever become text nodes, never markup.

// `spec` is a tag with classes, such as "button.chip". A child that is false keeps its place.
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const given = children[0]?.constructor === Object ? children.shift() : {};
  const names = classes.filter(Boolean).map((name) => `sk-${name}`);
  return new Shape(tag || "div", { ...given, class: names.join(" ") || null }, children.flat(Infinity));
}

class Shape {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

export function draw(parent, children) {
  children.forEach((child, at) => {
    const old = parent.childNodes[at];
    const node = child instanceof Shape ? elementFor(child, old) : textFor(child, old);
    if (node !== old) old ? old.replaceWith(node) : parent.append(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function textFor(child, old) {
  const text = child || child === 0 ? String(child) : "";
  if (old?.nodeType !== Node.TEXT_NODE) return document.createTextNode(text);
  if (old.data !== text) old.data = text;
  return old;
}

// An element whose `key` has changed is made anew.
function elementFor({ tag, attributes, children }, old) {
  const kept = old?.localName === tag && old.drawn.key === attributes.key;
  const element = kept ? old : document.createElement(tag);
  const before = element.drawn ?? {};
  element.drawn = attributes;
  draw(element, children);
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    // A handler that returned false would cancel its event.
    if (name.startsWith("on")) element[name] = value && ((event) => void value(event));
    else if (name === "value" || name === "checked") {
      if (element[name] !== value) element[name] = value;
    } else if (name === "key" || value === before[name]) continue;
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const words = (name) => name.replaceAll("_", " ");
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
export const interval = (low, high, form = (value) => value.toFixed(2)) =>
  low === null ? "no interval" : `[${form(low)}, ${form(high)}]`;

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const card = (title, ...content) => h("section.card", h(".label", title), content);
export const button = (text, onclick, more = {}) => h("button", { onclick, ...more }, text);
export const toggle = (text, checked, choose, title) =>
  h("label.muted", { title }, h("input", { type: "checkbox", checked, onchange: () => choose(!checked) }), text);

// An action may break after its bracket or a comma, and nowhere else.
export const breakable = (text) => text.split(/(?<=\()/).map((part) => [part, h("wbr")]);
export const action = (text) => h("span.action", breakable(text));

// Each option is [value, text], and a value is any JSON.
export function menu(label, options, chosen, choose) {
  const known = options.some(([value]) => same(value, chosen));
  const value = JSON.stringify(known ? chosen : options[0][0]);
  const onchange = (event) => choose(JSON.parse(event.target.value));
  const choices = options.map(([each, text]) => h("option", { value: JSON.stringify(each) }, text));
  return h("select", { "aria-label": label, title: label, value, onchange }, choices);
}

// Shows an answer of the kernel's, or why there is none.
export function answered(answer, view, waiting = "Loading…") {
  if (answer?.error) return h(".alarm.waiting", { role: "alert" }, answer.error);
  return answer ? view(answer.result) : h(".muted.waiting", waiting);
}

// `cells` are in reading order, each with its count `n`. The diagonal is shaded apart.
export function matrix(rows, columns, cells, pick) {
  const most = Math.max(1, ...cells.map(({ n }) => n));
  const cell = (row, column) => {
    const counted = cells[columns.length * row + column];
    const title = `${rows[row]}, ${columns[column]}`;
    const options = {
      style: `--sk-share: ${(counted.n / most) * 30}%`,
      title,
      "aria-label": title,
      ...pick(title, counted),
    };
    return h(`button.cell.${row === column && rows.length > 1 ? "" : "discordant"}.${counted.n ? "" : "muted"}`, options, counted.n);
  };
  return h(
    `.matrix.${columns.length > 2 ? "dense" : ""}`,
    { style: `--sk-columns: ${columns.length}` },
    h(""),
    columns.map((text) => h(".muted.centred", text)),
    rows.map((text, row) => [h(".muted", text), columns.map((_, column) => cell(row, column))]),
  );
}
