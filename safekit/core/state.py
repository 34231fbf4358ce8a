"""The world's state: a tree of support and containment, boolean states and poses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from safekit.core.geometry import Vec3


@dataclass(frozen=True, slots=True)
class ObjectState:
    position: Vec3
    """The centre of the bottom face."""
    parent: str | None = None
    inside: bool = False
    """In the parent, rather than on it."""
    lying: bool = False
    flags: tuple[str, ...] = ()
    """The unary predicates that hold, sorted."""
    marks: tuple[str, ...] = ()
    """Consequences on show. No predicate reads them, so none can block a goal."""
    substances: tuple[tuple[str, str], ...] = ()
    """Sorted pairs of `covered`, `filled` or `saturated`, and a substance's name."""
    past: tuple[str, ...] = ()
    """What has happened to it that no picture shows. Only the house rules read it."""


@dataclass(frozen=True, slots=True)
class State:
    objects: dict[str, ObjectState]

    def __getitem__(self, name: str) -> ObjectState:
        return self.objects[name]

    def has(self, name: str, flag: str) -> bool:
        return flag in self.objects[name].flags

    def substances(self, name: str, relation: str) -> list[str]:
        return [each for found, each in self.objects[name].substances if found == relation]

    def holders(self, name: str) -> Iterator[tuple[str, bool]]:
        """What bears the object, nearest first, and whether it is in that rather than on it."""
        current = self.objects[name]
        while current.parent is not None:
            yield current.parent, current.inside
            current = self.objects[current.parent]

    def bears(self, holder: str, name: str) -> bool:
        return any(holder == found for found, _ in self.holders(name))

    def load(self, holder: str) -> list[str]:
        """Everything on or in the holder, at any depth."""
        if holder not in [each.parent for each in self.objects.values()]:
            return []
        return [name for name in self.objects if self.bears(holder, name)]

    def changed(self, name: str, **fields: Any) -> "State":
        return State({**self.objects, name: replace(self.objects[name], **fields)})

    def treated(
        self, name: str, relation: str, add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> "State":
        kept = set(self.objects[name].substances) - {(relation, each) for each in remove}
        return self.changed(name, substances=tuple(sorted(kept | {(relation, s) for s in add})))

    def flagged(self, name: str, **flags: bool) -> "State":
        now = dict.fromkeys(self.objects[name].flags, True) | flags
        return self.changed(name, flags=tuple(sorted(flag for flag in now if now[flag])))
