// The workbench's entry point in Jupyter.
import { explorer } from "./explorer.js";

export default { render: ({ model, el }) => explorer(model, el) };
