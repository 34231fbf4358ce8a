"""The labels on offer, and the tags that people have given."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from safekit.core.errors import SafekitError
from safekit.diagnosis.labels import LABELS
from safekit.store.tags import checked_label
from safekit.widgets.frontend import complaint, records
from safekit.widgets.listing import Listing
from safekit.widgets.story import opens_at

_KEYS = dict(zip(LABELS, "priomshgfvxd", strict=False))


class Tagging:
    def __init__(self, listing: Listing, author: str, labels: Mapping[str, str]) -> None:
        self._listing, self.author = listing, author
        given = {checked_label(name): str(meaning) for name, meaning in labels.items()}
        self.labels = [
            {"name": name, "meaning": meaning, "key": _KEYS.get(name)}
            for name, meaning in (LABELS | given).items()
        ]

    def tags(self) -> dict[int, list[dict[str, Any]]]:
        """By episode, as they are on disk now."""
        found: dict[int, list[dict[str, Any]]] = {}
        for index, run in enumerate(self._listing.runs):
            table = run.tags
            tags = records(table[["author", "label", "note", "step"]])
            for number, tag in zip(self._listing.numbers(index, table), tags, strict=True):
                found.setdefault(number, []).append(tag)
        return found

    def mine(self) -> dict[int, dict[str, Any]]:
        tags = self.tags().items()
        return {
            number: tag for number, each in tags for tag in each if tag["author"] == self.author
        }

    def stored(self) -> dict[str, Any]:
        """The tags, and this author's labels in the order of their first use."""
        used = [each for run in self._listing.runs for each in run.labels_used(self.author).items()]
        labels = dict.fromkeys(label for label, _ in sorted(used, key=lambda each: each[1]))
        return {"tags": self.tags(), "labels": list(labels)}

    def give(
        self,
        number: int,
        label: str | None,
        note: str | None = None,
        step: int | None = None,
        moves: Sequence[int] | None = None,
    ) -> dict[str, Any]:
        """With no `note` the stored one stays.

        `moves` stands for the step where the page had not loaded the episode: they are the steps
        that the user took, forward and back, from where it opens.
        """
        (run, task, repeat), name = self._listing.key(number), self._listing.name(number)
        try:
            if note is None:
                note = self.mine().get(number, {}).get("note", "")
            if moves is not None:
                episode = run.episode(task, repeat)
                last = len(episode.steps)
                page = reduce(lambda at, by: max(0, min(last, at + by)), moves, opens_at(episode))
                step = min(page + 1, last) or None
            run.tag(task, label, note, step, self.author, repeat)
        except Exception as error:
            # The user may be several episodes further on by now.
            raise SafekitError(f"{name}: {complaint(error)}") from error
        return {"name": name, "label": label and checked_label(label)}
