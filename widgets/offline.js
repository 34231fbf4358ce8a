// The entry point in exported HTML, where there is no kernel.
import { explorer } from "./explorer.js";

export function showOffline(element, opening) {
  const embedded = opening.list.rows;
  const story = async ({ run_index, task }) =>
    opening.stories.find((each) => each.run_index === run_index && each.task === task);

  async function list({ where }) {
    const fits = (row) => Object.entries(where).every(([name, value]) => name === "scored" || row[name] === value);
    const rows = embedded.filter(fits);
    return { rows, start: 0, size: rows.length, total: rows.length };
  }

  explorer(element, opening, { story, list });
}
