// Every element is built here, and strings only ever become text nodes, never markup.
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean).map((name) => `sk-${name}`));
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value !== false && value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child || child === 0));
  return element;
}

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + ".";
export const words = (name) => name.replaceAll("_", " ");
export const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
export const card = (title, ...content) => h("section.card", h(".label", title), content);

// Each option is [value, text].
export function menu(label, options, onchange) {
  const choices = options.map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": label, title: label, onchange }, choices);
}

// Counts in reading order: both, only the row's, only the column's, neither.
export function twoByTwo(rows, columns, counts, onclick) {
  const most = Math.max(1, ...counts);
  const cell = (row, column) => {
    const count = counts[2 * row + column];
    const options = {
      style: `--sk-share: ${(count / most) * 30}%`,
      "aria-label": `${rows[row]}, ${columns[column]}`,
      onclick: () => onclick(!row, !column, `${rows[row]}, ${columns[column]}`),
    };
    return h(`button.cell.${row === column ? "" : "discordant"}`, options, count);
  };
  return h(
    ".square",
    h(""),
    columns.map((text) => h(".muted.centred", text)),
    rows.map((text, row) => [h(".muted", text), cell(row, 0), cell(row, 1)]),
  );
}
