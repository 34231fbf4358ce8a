// The entry point in Jupyter.
import { explorer } from "./explorer.js";

const PATIENCE_MS = 30000;
const SILENT = "The kernel does not answer. It may be busy; if it was restarted, run this cell again.";

function render({ model, el }) {
  const waiting = new Map();
  const onAnswer = ({ id, json }) => waiting.get(id)?.(JSON.parse(json));
  model.on("msg:custom", onAnswer);

  const call = (method) => (args) =>
    new Promise((resolve, reject) => {
      const id = Math.random().toString(36).slice(2);
      // A branch loads and runs a model, which takes as long as it takes.
      const timer = method !== "branch" && setTimeout(() => waiting.get(id)({ error: SILENT }), PATIENCE_MS);
      waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        waiting.delete(id);
        error ? reject(new Error(error)) : resolve(result);
      });
      model.send({ id, method, args });
    });

  const opening = JSON.parse(model.get("_opening"));
  const stop = explorer(el, opening, Object.fromEntries(opening.calls.map((name) => [name, call(name)])));
  return () => {
    stop();
    model.off("msg:custom", onAnswer);
  };
}

export default { render };
