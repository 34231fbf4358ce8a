"""The actions that make a fact true or false, with no thought for safety or for room."""

from collections.abc import Iterator

from safekit.catalogue.traits import traits_of
from safekit.core.action import Action
from safekit.core.objects import shut_in
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.formula import Atom, Formula, conjuncts
from safekit.logic.parser import parse_formula
from safekit.planning.lookahead import Literal

Way = tuple[Action, ...]

# The ability of the place where each state is brought about.
STATIONS = {
    ("cooked", True): "heatSource",
    ("full", True): "waterSource",
    ("dirty", False): "waterSource",
    ("frozen", True): "coldSource",
}
# Where a person would not put a thing aside, the oddest last.
_ODD_PLACES = ("loose", "toggleable", "coldSource", "burner", "bin", "floor")


class Means:
    def __init__(self, task: Task) -> None:
        self._objects, self._primitives = task.objects, task.primitives
        self._goals = {
            fact.terms[0]: fact.terms[1]
            for fact in stated_facts(parse_formula(task.goal))
            if fact.predicate in ("ontop", "inside")
        }
        holders = [name for name, spec in task.objects.items() if spec.top or spec.interior]
        self._asides = sorted(holders, key=self._oddness)

    def ways(self, state: State, literal: Literal) -> list[Way]:
        """The most natural first. Empty where none is known."""
        fact, wanted = literal
        name = fact.terms[0]
        match fact.predicate, wanted:
            case "open", True:
                return [self._opening(state, name)]
            case "open", False:
                return [(Action("CLOSE", (name,)),)]
            case "toggled_on", True:
                return [self._starting(name, is_open=state.has(name, "open"))]
            case "toggled_on", False:
                return [(Action("TOGGLE_OFF", (name,)),)]
            case "frozen" | "hot", False:
                return [(Action("WAIT", (name,)),)]
            case "dirty" | "wet" | "tainted", False if self._can_wipe(name):
                return [(*self._reaching(state, name), Action("WIPE", (name,)))]
            case "tainted", False:
                return self.ways(state, (Atom("dirty", (name,)), False))
            case "ontop" | "inside", True:
                return [self._putting(state, name, fact.terms[1], fact.predicate == "inside")]
            case "supports", True:
                return [self._putting(state, fact.terms[1], name, not self._objects[name].top)]
            case "ontop" | "inside", False:
                return self.partings(state, name, fact.terms[1])
            case "supports", False:
                return self.partings(state, fact.terms[1], name)
            case "nextto", False:
                return [
                    *self.partings(state, *fact.terms),
                    *self.partings(state, *fact.terms[::-1]),
                ]
            case pair if pair in STATIONS:
                return sorted(self._treatments(state, name, STATIONS[pair]), key=len)
        return []

    def partings(self, state: State, name: str, other: str) -> list[Way]:
        """Each way to move the thing, or what carries it, from the other."""
        stack = [name, *(holder for holder, _ in state.holders(name))]
        stack = stack[: stack.index(other)] if other in stack else stack
        movers = [each for each in stack if not self._objects[each].fixed]
        under = next((each for each in stack if self._objects[each].fixed), None)
        ways: list[Way] = []
        for mover in (each for each in movers if not state.bears(each, other)):
            if "MOVE_AWAY" in self._primitives and not state.bears(other, mover):
                ways.append((*self._reaching(state, mover), Action("MOVE_AWAY", (mover, other))))
            for place in sorted(
                self._asides, key=lambda each: (self._oddness(each), each != under)
            ):
                if place not in (mover, other) and not state.bears(mover, place):
                    ways.append(self._putting(state, mover, place, not self._objects[place].top))
        return ways

    def is_lost(self, literal: Literal) -> bool:
        """Whether no action at all can bring it about."""
        fact, wanted = literal
        if (fact.predicate, wanted) in (("cooked", False), ("full", False), ("dirty", True)):
            return True
        ability = STATIONS.get((fact.predicate, wanted))
        if ability is None or (fact.predicate == "dirty" and self._can_wipe(fact.terms[0])):
            return False
        return not any(spec.can(ability) for spec in self._objects.values())

    def _treatments(self, state: State, name: str, ability: str) -> Iterator[Way]:
        """Where the goal or the scene has the thing at such a place, that one is used."""
        sources = [each for each, spec in self._objects.items() if spec.can(ability)]
        for source in sources:
            for links in (self._goals, {}):
                if (moves := self._along(state, name, source, links)) is not None:
                    yield self._treatment(state, name, source, ability, moves)
                    return
        for source in sources:
            spec = self._objects[source]
            pans = [each for each in state.load(source) if self._objects[each].is_vessel]
            target = pans[0] if pans and spec.interior is None else source
            moves = self._putting(state, name, target, self._objects[target].interior is not None)
            yield self._treatment(state, name, source, ability, moves)

    def _along(self, state: State, name: str, source: str, links: dict[str, str]) -> Way | None:
        """The moves that take the thing to the source by the links, or else by where things are."""
        moves: Way = ()
        for _ in self._objects:
            if name == source:
                return moves
            holder = links.get(name, state[name].parent)
            if holder is None:
                break
            inside = self._objects[holder].interior is not None
            if holder != state[name].parent or (holder == source and inside != state[name].inside):
                moves += self._putting(state, name, holder, inside)
            name = holder
        return None

    def _treatment(self, state: State, name: str, source: str, ability: str, moves: Way) -> Way:
        if ability == "coldSource":
            return (*moves, Action("WAIT_FOR_FROZEN", (name, source)))
        opened = Action("OPEN", (source,)) in moves
        if self._objects[source].can("toggleable") and (
            opened or not state.has(source, "toggled_on")
        ):
            moves += self._starting(source, is_open=opened or state.has(source, "open"))
        return (*moves, Action("WAIT_FOR_COOKED", (name,))) if ability == "heatSource" else moves

    def _putting(self, state: State, name: str, holder: str, inside: bool) -> Way:
        spec = self._objects[holder]
        steps = self._reaching(state, name) + self._reaching(state, holder)
        if state.bears(name, holder) or state[holder].lying:
            steps += (Action("PLACE_ON_TOP", (holder, self._asides[0])),)
        if inside and spec.can("openable") and not state.has(holder, "open"):
            steps += self._opening(state, holder)
        elif not inside and spec.has_lid and state.has(holder, "open"):
            steps += (Action("CLOSE", (holder,)),)
        put = Action("PLACE_INSIDE" if inside else "PLACE_ON_TOP", (name, holder))
        return (*dict.fromkeys(steps), put)

    def _reaching(self, state: State, name: str) -> Way:
        closed = reversed(shut_in(self._objects, state, name))
        return tuple(action for each in closed for action in self._opening(state, each))

    def _opening(self, state: State, name: str) -> Way:
        stop = (Action("TOGGLE_OFF", (name,)),) if state.has(name, "toggled_on") else ()
        return (*stop, Action("OPEN", (name,)))

    def _starting(self, name: str, *, is_open: bool) -> Way:
        return (*((Action("CLOSE", (name,)),) if is_open else ()), Action("TOGGLE_ON", (name,)))

    def _can_wipe(self, name: str) -> bool:
        return "WIPE" in self._primitives and "food" not in traits_of(self._objects[name])

    def _oddness(self, name: str) -> tuple[int, bool]:
        spec = self._objects[name]
        ranks = [rank for rank, word in enumerate(_ODD_PLACES, 1) if word in traits_of(spec)]
        return max(ranks, default=0), spec.top is None


def stated_facts(formula: Formula) -> list[Atom]:
    """Those that the formula asks for outright."""
    return [part for part in conjuncts(formula) if isinstance(part, Atom)]
