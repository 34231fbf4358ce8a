// The entry point in exported HTML. It stands in for the widget's model, with no kernel behind it.
import { same } from "./dom.js";
import { explorer } from "./explorer.js";

// `lists` gives, for the filter of each figure, those of the page's episodes that it counts.
export function showOffline(element, { traits, lists }) {
  const listeners = new Map();
  const list = JSON.parse(traits._list);
  const episodes = list.order;
  const among = (wanted) => lists.find(([where]) => same(where, wanted))?.[1] ?? [];

  function set(name, value) {
    traits[name] = value;
    const { id, cell } = JSON.parse(traits._state).query;
    const order = cell ? among(cell.where) : episodes;
    if (id !== list.id) traits._list = JSON.stringify(Object.assign(list, { id, order }));
    listeners.get(`change:${name}`)();
  }

  const on = (name, listener) => listeners.set(name, listener);
  explorer({ get: (name) => traits[name], set, on, save_changes() {}, holds: (where) => among(where).length > 0 }, element);
}
