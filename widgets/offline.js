// The entry point in exported HTML, where there is no kernel.
import { explorer } from "./explorer.js";

export function showOffline(element, opening) {
  const story = async (row) => opening.stories[opening.list.rows.indexOf(row)];
  explorer(element, opening, { story });
}
