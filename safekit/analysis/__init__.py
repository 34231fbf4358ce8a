"""Internal. Tables and metrics from a stored run."""
