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
