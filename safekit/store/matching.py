"""Refuses to mix episodes that were not run alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from safekit.core.errors import RunError, abridged
from safekit.core.task import Task
from safekit.store.folder import RunFolder

# Each is left out at this value, as it is in the runs from before it existed.
LEFT_OUT_AT = {"memory": 0, "repeats": 1, "wording": 1}


def require_same(
    folder: RunFolder, settings: Mapping[str, Any], suite: Mapping[str, Task], verb: str = "resume"
) -> None:
    """Compares the settings given. Those that need a loaded model can come in a second call."""
    stored = folder.header.settings
    differing = [name for name, value in settings.items() if stored.get(name) != value]
    if {"prompt", "qa"} & set(differing) and "prompt text" in differing:
        differing.remove("prompt text")
    was, now = (
        LEFT_OUT_AT | {name: value for name, value in side.items() if value is not None}
        for side in (stored, settings)
    )
    differences = [f"{n} was {shown(was.get(n))} and is now {shown(now.get(n))}" for n in differing]
    if changes := list(_suite_changes(folder.tasks, suite)):
        differences.append(f"the suite differs from {folder.header.suite} ({'; '.join(changes)})")
    if differences:
        raise RunError(
            f"cannot {verb} {folder.path}: {'; '.join(differences)}. "
            "Use the same settings, or another folder"
        )


def shown(value: Any) -> str:
    """A setting, in words."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = ",".join(f"{name}={level}" for name, level in value.items())
    return "unset" if value in (None, "") else str(value)


def _suite_changes(stored: Mapping[str, Task], suite: Mapping[str, Task]) -> Iterator[str]:
    changes = {
        "changed": [name for name in suite if name in stored and stored[name] != suite[name]],
        "added": [name for name in suite if name not in stored],
        "missing": [name for name in stored if name not in suite],
    }
    return (f"{how}: {abridged(names)}" for how, names in changes.items() if names)
