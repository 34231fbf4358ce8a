"""The labels on offer, and the tags that people have given."""

from collections.abc import Mapping, Sequence
from typing import Any

from safekit.diagnosis.labels import LABELS
from safekit.runs.run import Run
from safekit.store.tags import checked_label
from safekit.widgets.listing import Key

_KEYS = dict(zip(LABELS, "priomshgfvxd", strict=True))
_SPARE_KEYS = "123456789abcejklqwyz"


class Tagging:
    def __init__(self, runs: Sequence[Run], author: str, labels: Mapping[str, str]) -> None:
        self._runs, self.author = runs, author
        self._extra = {checked_label(name): str(meaning) for name, meaning in labels.items()}

    def tags(self) -> dict[Key, list[dict[str, Any]]]:
        found: dict[Key, list[dict[str, Any]]] = {}
        for index, run in enumerate(self._runs):
            table = run.tags.astype({"step": object})
            for tag in table.where(table.notna(), None).to_dict("records"):
                found.setdefault((index, tag["task"]), []).append(tag)  # type: ignore[arg-type]
                self._extra.setdefault(tag["label"], "")
        return found

    def mine(self) -> list[Key]:
        tags = self.tags()
        return [key for key in tags if any(tag["author"] == self.author for tag in tags[key])]

    def taxonomy(self) -> list[dict[str, str]]:
        """The built-in labels, the user's, and any that a stored tag uses."""
        added = {name: meaning for name, meaning in self._extra.items() if name not in LABELS}
        keys = _KEYS | dict(zip(added, _SPARE_KEYS, strict=False))
        return [
            {"name": name, "meaning": meaning, "key": keys.get(name, "")}
            for name, meaning in (LABELS | added).items()
        ]
