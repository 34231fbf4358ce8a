"""Moved to the store."""

from safekit.store.merge import merge

__all__ = ["merge"]
