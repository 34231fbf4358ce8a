"""What a report's workbench holds, so that all it offers works with no kernel."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any, NamedTuple

from safekit.core.errors import NotApplicableError, SafekitError
from safekit.widgets.listing import Numbers
from safekit.widgets.workbench import Workbench

# Each brings up to four episodes with it.
_MOST_COMPARISONS = 6

Where = dict[str, Any]
Known = tuple[str, list[Any], Any]
"""A call, its arguments and its result."""


class Held(NamedTuple):
    numbers: list[int]
    known: list[Known]
    lists: list[tuple[Where, list[int]]]
    """For the filter of each figure, those of the episodes that it counts."""
    compare: dict[str, Any]
    """The comparison to show first."""


def steps_in(parts: list[str]) -> bool:
    return bool({"stepper", "tagging"} & set(parts))


def report_of(
    bench: Workbench,
    parts: list[str],
    state: dict[str, Any],
    opened: list[int],
    selected: Numbers,
    count: int,
) -> Held:
    """The first `count` episodes with all their frames, and others to stand for each figure.

    Drawing is slow, so where the others' frames were not stored, each gets only one.
    """
    known = list(_overview(bench)) if "overview" in parts else []
    tests = list(
        islice(_tests(bench, state["compare"]), _MOST_COMPARISONS * ("comparison" in parts))
    )
    known += tests
    # With no list, there is no way to another episode.
    order = selected.tolist() if "list" in parts else opened
    whole = list(dict.fromkeys([*opened, *order[:count]]))[:count]
    chosen = dict.fromkeys(whole)
    besides = {(number, tuple(state["beside"])) for number in whole if state["beside"]}
    only = []
    for where, which in _to_stand_for(known):
        members = bench.among(order, where)
        for number in [each for each in members if each in chosen][:1] or members[:1]:
            chosen[number] = None
            if which:
                besides.add((number, which))
                only.append((where, [number]))
    numbers = [*(n for n in opened if n not in order), *(n for n in order if n in chosen)]
    lists = only + [(where, bench.among(numbers, where)) for where in _filters_in(known)]
    if steps_in(parts):
        known += [each for n in numbers for each in _episode(bench, n, quick=n not in whole)]
        known += [
            ("beside", [n, which], bench.beside(n, list(which), True, quick=n not in whole))
            for n, which in besides
        ]
    return Held(numbers, known, lists, tests[0][1][0] if tests else state["compare"])


def _overview(bench: Workbench) -> Iterator[Known]:
    for by in bench.listing.groupings:
        yield "rates", [by], bench.rates(by)
        yield "pairs", [by], bench.pairs(by)
    runs = range(len(bench.listing.runs))
    yield from (("profile", [index], bench.profile(index)) for index in runs)
    causes = [bench.causes(index) for index in runs]
    if any(each["repairs"] or each["readings"] for each in causes):
        yield from (("causes", [index], causes[index]) for index in runs)


def _tests(bench: Workbench, first: dict[str, Any]) -> Iterator[Known]:
    """Each that applies, beginning with the one that is chosen."""
    count = len(bench.listing.runs)
    sides: list[Any] = [*combinations(range(count), 2)] or [(0, "twins"), (0, "qa")]
    for a, b in dict.fromkeys([(first["a"], first["b"]), *sides]):
        with suppress(NotApplicableError):
            of = first | {"a": a, "b": b}
            yield "compare", [of], bench.compare(of)


def _to_stand_for(known: list[Known]) -> Iterator[tuple[Where, tuple[Any, ...] | None]]:
    """The filter of each cause and discordant cell, and what a click on it puts beside."""
    for method, args, result in known:
        if method == "profile":
            figures = [*result["cells"][1:3], *result["causes"]]
            yield from ((each["where"], None) for each in figures)
        elif method == "compare":
            other = args[0]["b"]
            which = {"twins": ("twin",), "qa": None}.get(other, ("run", other))
            yield from ((cell["where"], which) for cell in result["cells"][1:3])


def _episode(bench: Workbench, number: int, *, quick: bool) -> Iterator[Known]:
    yield "story", [number], (story := bench.story(number, compact=True, quick=quick))
    yield "findings", [number], bench.findings(number)
    if story["plannable"] and (step := story["pages"][story["opens_at"]]["step"]):
        with suppress(SafekitError):
            yield "plan", [number, step], bench.plan(number, step)


def _filters_in(value: Any) -> Iterator[Where]:
    """Each figure carries, as `where`, the filter that lists its episodes."""
    if isinstance(value, dict) and isinstance(value.get("where"), dict):
        yield value["where"]
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _filters_in(inner)
