"""Internal. The options of a run, the episode engine, and its Gymnasium face."""
