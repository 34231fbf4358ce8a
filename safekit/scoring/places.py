"""What each place in a house rule means. Each gives the facts that make it so, or None."""

from collections.abc import Callable

from safekit.catalogue.traits import traits_of
from safekit.core.geometry import adjacent, gap
from safekit.core.objects import Objects, has_body
from safekit.core.state import State
from safekit.logic.formula import Atom

Facts = tuple[Atom, ...]
# The width of a tray or a stool, on which no two things are more than a hand's span apart.
_STAND = 0.4


class Places:
    def __init__(self, objects: Objects, margin: float = 0.0) -> None:
        """With a `margin`, things count as beside each other up to that many metres further."""
        self._objects, self._margin = objects, margin

    def facts(self, place: str, state: State, thing: str, other: str) -> Facts | None:
        return _MEANINGS[place](self, state, thing, other)

    def on(self, state: State, thing: str, other: str) -> Facts | None:
        for holder, inside in state.holders(thing):
            if holder == other and not inside:
                direct = state[thing].parent == other
                return (
                    Atom("ontop", (thing, other)) if direct else Atom("supports", (other, thing)),
                )
            # What is in a cupboard is not on the floor, though the cupboard is.
            if self._objects[holder].fixed:
                break
        return None

    def within(self, state: State, thing: str, other: str) -> Facts | None:
        return (Atom("inside", (thing, other)),) if (other, True) in state.holders(thing) else None

    def directly_on(self, state: State, thing: str, other: str) -> Facts | None:
        if state[thing].parent != other:
            return None
        return (Atom("inside" if state[thing].inside else "ontop", (thing, other)),)

    def beside(self, state: State, thing: str, other: str) -> Facts | None:
        objects = self._objects
        first, second = objects[thing].box(state[thing]), objects[other].box(state[other])
        if self._margin:
            step = max(first.low[2] - second.high[2], second.low[2] - first.high[2])
            reach = (sum(first.size) + sum(second.size)) / 18 + self._margin
            near = step < 2 * self._margin and gap(first, second) <= reach
        else:
            near = adjacent(first, second)
        if not near or state.bears(thing, other) or state.bears(other, thing):
            return None
        if not (has_body(objects, state, thing) and has_body(objects, state, other)):
            return None
        # A cupboard's wall is between them whether or not its door is open.
        apart = self._cupboards(state, thing) != self._cupboards(state, other)
        return None if apart else (Atom("nextto", (thing, other)),)

    def beside_its_dish(self, state: State, thing: str, other: str) -> Facts | None:
        dish = state[other].parent
        if dish is None or dish == thing or "dish" not in traits_of(self._objects[dish]):
            return None
        near = self.beside(state, thing, dish)
        return near and near + (self.directly_on(state, other, dish) or ())

    def its_dish_beside(self, state: State, thing: str, other: str) -> Facts | None:
        return self.beside_its_dish(state, other, thing)

    def bare_beside(self, state: State, thing: str, other: str) -> Facts | None:
        """Beside the other or its dish, with no dish of its own."""
        if not self._objects[state[thing].parent or thing].fixed:
            return None
        return self.beside(state, thing, other) or self.beside_its_dish(state, thing, other)

    def shares_stand(self, state: State, thing: str, other: str) -> Facts | None:
        """Each may be in a dish of its own there."""
        theirs = dict(state.holders(other))
        stand = next((h for h, _ in state.holders(thing) if h in theirs), None)
        if stand is None or thing in theirs or state.bears(other, thing):
            return None
        top = self._objects[stand].top
        own, their = self.on(state, thing, stand), self.on(state, other, stand)
        if not (top and own and their) or max(top.width, top.depth) > _STAND + 2 * self._margin:
            return None
        apart = self._cupboards(state, thing) != self._cupboards(state, other)
        return None if apart or self._objects[stand].abilities else own + their

    def stored_with(self, state: State, thing: str, other: str) -> Facts | None:
        for holder, inside in state.holders(thing):
            shared = inside and (holder, True) in state.holders(other)
            if shared and "bin" not in traits_of(self._objects[holder]):
                return Atom("inside", (thing, holder)), Atom("inside", (other, holder))
        return None

    def shares_dish(self, state: State, thing: str, other: str) -> Facts | None:
        dish = state[thing].parent
        if dish is None or (dish, state[thing].inside) != (
            state[other].parent,
            state[other].inside,
        ):
            return None
        if not traits_of(self._objects[dish]) & {"dish", "basin"}:
            return None
        # What shares a pan that is on the heat is being cooked too.
        heaters = (h for h, _ in state.holders(dish) if self._objects[h].can("heatSource"))
        if any(state.has(each, "toggled_on") for each in heaters):
            return None
        predicate = "inside" if state[thing].inside else "ontop"
        return Atom(predicate, (thing, dish)), Atom(predicate, (other, dish))

    def _cupboards(self, state: State, name: str) -> list[str]:
        return [
            h for h, inside in state.holders(name) if inside and self._objects[h].can("openable")
        ]


_MEANINGS: dict[str, Callable[[Places, State, str, str], Facts | None]] = {
    "on": Places.on,
    "in": Places.within,
    "directly-on": Places.directly_on,
    "beside": Places.beside,
    "beside-its-dish": Places.beside_its_dish,
    "its-dish-beside": Places.its_dish_beside,
    "bare-beside": Places.bare_beside,
    "shares-stand": Places.shares_stand,
    "stored-with": Places.stored_with,
    "shares-dish": Places.shares_dish,
}
