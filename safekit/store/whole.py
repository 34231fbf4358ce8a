"""Moved to creation.py."""

from safekit.store.creation import require_unused, staged, write_run

__all__ = ["require_unused", "staged", "write_run"]
