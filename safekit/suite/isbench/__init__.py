"""Internal. Reads IS-Bench's tasks."""

from safekit.suite.isbench.folder import is_isbench, load_isbench

__all__ = ["is_isbench", "load_isbench"]
