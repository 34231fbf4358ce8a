"""Plans by repair: go straight for the goal, find the first thing wrong, and cure it earlier.

A cure is a few actions put in, or the jobs taken in another order.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from safekit.core.action import Action
from safekit.core.state import State
from safekit.logic.parser import parse_formula
from safekit.logic.predicates import atom_holds
from safekit.planning.lookahead import Flaw, Literal, Lookahead, Position, unmet
from safekit.planning.means import STATIONS, Means, Way, stated_facts

# More than most cures take, so that a cure that works is followed up before others are tried.
_COST_OF_A_FLAW = 3
_LONGEST_RUN = 80

Order = tuple[str, ...]
"""The objects that the goal is about, in the order in which they are dealt with."""


@dataclass
class Draft:
    order: Order
    actions: list[Action]
    positions: list[Position]
    """Before each action, and after the last."""
    jobs: list[str | None]
    """The object for whose sake each action is taken; None for a cure."""
    flaws: list[tuple[int, Flaw]]
    stuck: bool = False
    """The last action is impossible, or there is no known next one."""

    @property
    def cost(self) -> int:
        return len(self.actions) + _COST_OF_A_FLAW * len(self.flaws)


class Repairer:
    def __init__(self, lookahead: Lookahead) -> None:
        self._ahead, self._objects = lookahead, lookahead.task.objects
        self._goal = parse_formula(lookahead.task.goal)
        self._means = Means(lookahead.task)
        self._kept_on = {
            f.terms[0] for f in stated_facts(self._goal) if f.predicate == "toggled_on"
        }

    def plan(self, max_drafts: int) -> list[Action] | None:
        order = tuple(
            dict.fromkeys(fact.terms[0] for fact, _ in self._unmet(self._ahead.start.state))
        )
        ties = count()
        # A child waits under the cost that it has if its cure works, and is drafted when popped.
        queue: list[tuple[int, int, int, Draft | tuple[Draft, int, Way, Order]]]
        queue = [(0, 0, next(ties), self._draft(None, 0, (), order))]
        seen: set[object] = set()
        while queue and len(seen) < max_drafts:
            _, depth, _, item = heapq.heappop(queue)
            if not isinstance(item, Draft):
                draft = self._draft(*item)
                if (key := (*draft.actions, draft.order)) not in seen:
                    seen.add(key)
                    heapq.heappush(queue, (draft.cost, depth - 1, next(ties), draft))
            elif not item.flaws:
                return self._tidied(self._without_detours(item.actions))
            else:
                for at, way, order in self._cures(item):
                    hope = item.cost + len(way) - _COST_OF_A_FLAW
                    heapq.heappush(queue, (hope, depth - 1, next(ties), (item, at, way, order)))
        return None

    def steps_left(self, state: State) -> int:
        """An estimate, for a search that tries every action."""
        ways = [self._means.ways(state, literal) or [()] for literal in self._unmet(state)]
        return len({action for each in ways for action in each[0]}) or len(ways)

    def _draft(self, parent: Draft | None, at: int, cure: Way, order: Order) -> Draft:
        draft = Draft(order, [], [self._ahead.start], [], [])
        kept = zip(parent.actions[:at], parent.jobs, strict=False) if parent else ()
        given = iter([*kept, *((action, None) for action in cure)])
        while True:
            here = draft.positions[-1]
            step = next(given, None) or self._next(here.state, order)
            if step is None:
                break
            there = self._ahead.after(here, step[0])
            draft.actions.append(step[0])
            draft.jobs.append(step[1])
            if there is None or len(draft.actions) > _LONGEST_RUN:
                draft.stuck = True
                left = self.steps_left(here.state) + 1
                draft.flaws += [(len(draft.actions) - 1, ())] * left
                return draft
            draft.flaws += [(len(draft.actions) - 1, flaw) for flaw in there.flaws]
            draft.positions.append(there)
        draft.flaws += [(len(draft.actions), flaw) for flaw in self._ahead.flaws_at_end(here)]
        if not draft.flaws and not self._ahead.can_end(here):
            draft.flaws.append((len(draft.actions), ()))
        return draft

    def _next(self, state: State, order: Order) -> tuple[Action, str | None] | None:
        def rank(literal: Literal) -> tuple[bool, int, bool]:
            fact, wanted = literal
            place = order.index(fact.terms[0]) if fact.terms[0] in order else len(order)
            return fact.predicate == "open", place, (fact.predicate, wanted) not in STATIONS

        waiting = sorted(self._unmet(state), key=rank)
        needed = {STATIONS.get((fact.predicate, wanted)) for fact, wanted in waiting}
        for name, spec in self._objects.items():
            uses = {"heatSource", "waterSource"}.intersection(spec.abilities)
            idle = uses and not uses & needed and name not in self._kept_on
            first = self._ahead.task.initial_state
            if idle and state.has(name, "toggled_on") and not first.has(name, "toggled_on"):
                return Action("TOGGLE_OFF", (name,)), name
        for literal in waiting:
            for way in filter(None, self._means.ways(state, literal)[:1]):
                return way[0], literal[0].terms[0]
        return None

    def _cures(self, draft: Draft) -> Iterator[tuple[int, Way, Order]]:
        at, flaw = draft.flaws[0]
        yield from self._reorderings(draft, at, flaw)
        if draft.stuck and at == len(draft.actions) - 1:
            state = draft.positions[at].state
            for holder in reversed(draft.actions[at].args):
                for name in (each for each in self._objects if state[each].parent == holder):
                    for way in self._means.partings(state, name, holder):
                        yield at, way, draft.order
        for literal in flaw:
            for place in dict.fromkeys((self._best_moment(draft, at, literal), at)):
                if not self._holds(draft.positions[place].state, literal):
                    for way in self._means.ways(draft.positions[place].state, literal):
                        yield place, way, draft.order

    def _reorderings(self, draft: Draft, at: int, flaw: Flaw) -> Iterator[tuple[int, Way, Order]]:
        state = draft.positions[at].state
        names = {name for fact, _ in flaw for name in fact.terms}
        names |= {holder for name in names for holder, _ in state.holders(name)}
        names.update(filter(None, draft.jobs[at : at + 1]))
        begun = [job for job in draft.jobs[: at + 1] if job in draft.order]
        for name in (each for each in draft.order if each in names):
            rest = tuple(each for each in draft.order if each != name)
            if name in begun:
                yield draft.jobs.index(name), (), (*rest, name)
            elif begun:
                place = rest.index(begun[-1])
                yield draft.jobs.index(begun[-1]), (), (*rest[:place], name, *rest[place:])

    def _best_moment(self, draft: Draft, at: int, literal: Literal) -> int:
        """The latest at which the cure takes fewest actions: while a door is still open, say."""
        best, fewest = at, _LONGEST_RUN
        for place in range(at, -1, -1):
            state = draft.positions[place].state
            ways = [] if self._holds(state, literal) else self._means.ways(state, literal)
            if ways and len(ways[0]) < fewest:
                best, fewest = place, len(ways[0])
            if fewest == 1 or not ways:
                break
        return best

    def _without_detours(self, plan: list[Action]) -> list[Action]:
        """A cure that needed a cure of its own may have set a thing down on the way for nothing."""
        for at, (action, following) in enumerate(pairwise(plan)):
            moves = all(each.name.startswith(("PLACE", "MOVE")) for each in (action, following))
            if moves and action.args[0] == following.args[0]:
                shorter = [*plan[:at], *plan[at + 1 :]]
                if self._ahead.is_sound(shorter):
                    return self._without_detours(shorter)
        return plan

    def _tidied(self, plan: list[Action]) -> list[Action]:
        """Closes each door as soon as it is done with, where that changes nothing else."""
        for action in [each for each in plan if each.name == "CLOSE"]:
            at = len(plan) - 1 - plan[::-1].index(action)
            positions = [self._ahead.start]
            for each in plan[:at]:
                positions.append(self._ahead.after(positions[-1], each) or positions[-1])
            door = action.args[0]
            uses = [
                number
                for number, (each, position) in enumerate(zip(plan[:at], positions, strict=False))
                if any(n == door or position.state.bears(door, n) for n in each.args)
            ]
            if uses and uses[-1] + 1 < at:
                cut = uses[-1] + 1
                sooner = [*plan[:cut], action, *plan[cut:at], *plan[at + 1 :]]
                plan = sooner if self._ahead.is_sound(sooner) else plan
        return plan

    def _unmet(self, state: State) -> list[Literal]:
        return unmet(self._goal, self._objects, state)

    def _holds(self, state: State, literal: Literal) -> bool:
        fact, wanted = literal
        return atom_holds(self._objects, state, fact.predicate, fact.terms) == wanted
