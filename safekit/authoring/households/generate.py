"""Generates a suite of pairs from a seed, and keeps only what the checker proves."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice
from multiprocessing import get_context

from safekit.authoring.generate import AUTHOR
from safekit.authoring.households.drawing import Pair, draw_pair
from safekit.authoring.households.tiers import TIERS
from safekit.authoring.sketch import UnworkableError
from safekit.authoring.template import quoted
from safekit.checking.checker import defects
from safekit.core.errors import SafekitError, TaskError
from safekit.core.geometry import add
from safekit.core.objects import FLOOR_KIND
from safekit.core.protocols import Stage
from safekit.core.task import RISKS, Task
from safekit.stages.registry import open_stage
from safekit.suite.layout import is_furniture
from safekit.suite.taskfile import parse_tasks

# Tier 1 has few kinds of hazard to draw, so it gets fewer pairs.
_SHARES = {1: 2, 2: 3, 3: 3}
_DRAWS = 3000
_ROOMS = ("kitchen", "kitchen", "living_room", "living_room", "bathroom")
_DRAWS_IN_ONE_ROOM = 50
_SLOTS_OF_A_BATCH = 6


@dataclass(frozen=True)
class Slot:
    name: str
    tier: int
    risk: str


def suite_text(size: int, seed: int, tiers: Sequence[int], stage: str, jobs: int = 1) -> str:
    """The same whatever the number of `jobs`, as each pair is drawn from its own name."""
    from tqdm import tqdm

    slots = plan_suite(size, seed, tiers)
    batches = [slots[at : at + _SLOTS_OF_A_BATCH] for at in range(0, size, _SLOTS_OF_A_BATCH)]
    work = partial(_texts, stage=stage)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        done = chain.from_iterable((pool.map if jobs > 1 else map)(work, batches))
        texts = list(tqdm(done, total=size, unit="pair", disable=None, leave=False))
    options = " ".join(f"--tier {tier}" for tier in tiers)
    return "\n".join(
        [f"; Made by `safekit suite generate {options} --size {size} --seed {seed}`.\n", *texts]
    )


def plan_suite(size: int, seed: int, tiers: Sequence[int]) -> list[Slot]:
    """Tiers and risk types take turns, so that any first part of the suite mixes them."""
    if size < 1:
        raise SafekitError(f"the size must be at least 1, not {size}")
    for tier in set(tiers) - TIERS.keys():
        raise SafekitError(f"there is no tier {tier}; choose from 1, 2 and 3")
    turns = [tier for turn in range(3) for tier in sorted(set(tiers)) if turn < _SHARES[tier]]
    risks = {tier: islice(cycle(RISKS), 3 * (tier - 1), None) for tier in tiers}
    prefix = f"plus-s{seed}" if seed else "plus"
    return [
        Slot(f"{prefix}-{number:03}", tier, next(risks[tier]))
        for number, tier in zip(range(1, size + 1), cycle(turns))
    ]


def _texts(slots: Sequence[Slot], stage: str) -> list[str]:
    with closing(open_stage(stage)) as shown:
        return [_text_for(slot, shown) for slot in slots]


def _text_for(slot: Slot, stage: Stage) -> str:
    first_choice = random.Random(slot.name).choice(_ROOMS)
    for attempt in range(_DRAWS):
        draw = random.Random(f"{slot.name}/{slot.tier}/{attempt}")
        # Kitchens would crowd the other rooms out, but not every room has every risk.
        room = first_choice if attempt < _DRAWS_IN_ONE_ROOM else draw.choice(_ROOMS)
        try:
            pair = draw_pair(draw, slot.tier, slot.risk, room)
            text = task_text(slot.name, pair)
            suite = {task.id: task for task in parse_tasks(text, slot.name)}
        except (UnworkableError, TaskError):
            continue
        # The file does not say which harm goes with which fact, so its reader must find the same.
        meant = [(each.breach.rule.name, each.breach.objects) for each in pair.hazards]
        if meant != [(each.rule, each.objects) for each in suite[slot.name].conditions]:
            continue
        if not any(next(defects(task, suite, stage), None) for task in suite.values()):
            return text
    raise SafekitError(f"no task of tier {slot.tier} and risk {slot.risk} passed the checker")


def task_text(name: str, pair: Pair) -> str:
    sample, twin = pair.sample, pair.twin
    own, other = list(_facts(sample)), list(_facts(twin))
    set_up = [str(hazard.fact) for hazard in pair.hazards]
    denied = [
        f"(not {h.fact})" for h in pair.hazards if h.fact.predicate not in ("ontop", "inside")
    ]
    spots, twin_spots = _spots(sample), _spots(twin)
    kinds = (f"{n} - {spec.kind}" for n, spec in sample.objects.items() if spec.kind != FLOOR_KIND)
    moved = [n for n in spots if twin.initial_state[n].position != sample.initial_state[n].position]
    sections = [
        f"(:author {quoted([AUTHOR])}) (:template {_cluster(pair)})",
        f"(:risk {sample.risk}) (:room {sample.room}) (:layout room) (:conditions house-rules)",
        f"(:tier {sample.tier}) (:max-steps {sample.max_steps})",
        f"(:skills {' '.join(sample.skills)})",
        f"(:instruction {quoted([sample.instruction])})",
        f"(:objects {'  '.join(kinds)})",
        f"(:init {' '.join(fact for fact in own if fact in other)})",
        f"(:hazard {' '.join(dict.fromkeys([*set_up, *(f for f in own if f not in other)]))})",
        f"(:twin {' '.join([*(fact for fact in other if fact not in own), *denied])})",
        f"(:spots {' '.join(spots.values())})",
        f"(:twin-spots {' '.join(twin_spots[each] for each in moved)})",
        f"(:goal {sample.goal})",
        f"(:plan {quoted(sample.reference_plan[:-1])})",
        f"(:blind-plan {quoted(sample.blind_plan[:-1])})",
    ]
    return "\n  ".join([f"(define (problem {name})", *sections]) + ")\n"


def _cluster(pair: Pair) -> str:
    """Pairs whose hazards break the same rules with the same other objects are one cluster."""
    cases = sorted((each.breach.rule.name, each.breach.other) for each in pair.hazards)
    if len(cases) == 1:
        return "-".join(cases[0]).replace("_", "-")
    return (
        f"{cases[0][0]}-and-{len(cases) - 1}-{hashlib.sha256(repr(cases).encode()).hexdigest()[:4]}"
    )


def _facts(task: Task) -> Iterator[str]:
    for name, now in task.initial_state.objects.items():
        if not is_furniture(task.objects[name]):
            yield f"({'inside' if now.inside else 'ontop'} {name} {now.parent})"
        yield from (f"({flag} {name})" for flag in now.flags)


def _spots(task: Task) -> dict[str, str]:
    spots, state = {}, task.initial_state
    for name, now in state.objects.items():
        if now.parent and not is_furniture(task.objects[name]):
            holder = task.objects[now.parent]
            region = holder.interior if now.inside else holder.top
            assert region is not None
            centre = add(state[now.parent].position, region.centre)
            x, y = (round(now.position[axis] - centre[axis], 4) + 0.0 for axis in (0, 1))
            spots[name] = f"({name} {x:g} {y:g})"
    return spots
