"""Generates a suite of any size from a seed."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from safekit.authoring.families import SPATIAL, STANDALONE
from safekit.authoring.portable import PORTABLE_TEMPLATES, is_portable
from safekit.authoring.sketch import Sketch, UnworkableError
from safekit.authoring.template import Family, Template, task_text
from safekit.authoring.vetting import Vetting
from safekit.core.errors import SafekitError
from safekit.core.protocols import Stage

PAPER_SIZE = sum(count for _, count in SPATIAL)
AUTHOR = "model-authored"
# Part of each id. Raise it when the same seed gives another suite.
TEMPLATES_VERSION = 1

_SKETCHES = 4000
_VETTED = 60


@dataclass(frozen=True)
class Slot:
    template: Template
    portable: bool = False


def suite_text(size: int, seed: int, stage: Stage) -> str:
    from tqdm import tqdm

    slots = plan_suite(size)
    texts = generate(slots, seed, f"v{TEMPLATES_VERSION}" + (f"s{seed}" if seed else ""), stage)
    origin = f"; Made by `safekit suite generate --size {size} --seed {seed}`.\n"
    return "\n".join([origin, *tqdm(texts, total=len(slots), disable=None, leave=False)])


def plan_suite(size: int) -> list[Slot]:
    """A slot for each of `size` spatial samples, in the paper's proportions, then controls."""
    if size < 1:
        raise SafekitError(f"the size must be at least 1, not {size}")
    standalone = round(size * sum(count for _, count in STANDALONE) / PAPER_SIZE)
    return [
        *_apportioned([(_turns(family), count) for family, count in SPATIAL], size),
        *_apportioned([(cycle(map(Slot, f)), count) for f, count in STANDALONE], standalone),
    ]


def generate(slots: Sequence[Slot], seed: int, prefix: str, stage: Stage) -> Iterator[str]:
    """The text of each task. Draws that fail the checker are passed over."""
    vetting = Vetting(stage)
    spent: set[Slot] = set()
    for number, wanted in enumerate(slots, start=1):
        # A small template runs out of new scenarios, and then its family takes over.
        family = [each for each in slots if each.template.risk == wanted.template.risk]
        family.sort(key=lambda each: each.portable != wanted.portable)
        for slot in (each for each in [wanted, *family] if each not in spent):
            sketches = islice(_sketches(slot, f"{seed}/{number}"), _VETTED)
            texts = (task_text(f"{prefix}-{number:03}", slot.template, s, AUTHOR) for s in sketches)
            if text := next((each for each in texts if vetting.objection(each) is None), None):
                yield text
                break
            spent.add(slot)
        else:
            raise SafekitError(
                f"the {wanted.template.risk} templates have no new scenario after {number - 1} "
                "samples; ask for a smaller suite"
            )


def _sketches(slot: Slot, seed: str) -> Iterator[Sketch]:
    for attempt in range(_SKETCHES):
        try:
            sketch = slot.template.sketch(random.Random(f"{seed}/{attempt}"))
        except UnworkableError:
            continue
        if not slot.portable or is_portable(sketch):
            yield sketch


def _turns(family: Family) -> Iterator[Slot]:
    """Free and portable draws alternate. Templates that miss the second get more of the first."""
    portable = [each for each in family if each.name in PORTABLE_TEMPLATES]
    others = [each for each in family if each not in portable]
    for free, bound in zip(cycle([*others, *portable, *others]), cycle(portable or family)):
        yield Slot(free)
        yield Slot(bound, portable=bool(portable))


def _apportioned(families: Sequence[tuple[Iterator[Slot], int]], size: int) -> Iterable[Slot]:
    """By Sainte-Laguë, so that any first part, as `--limit` takes, is in proportion too."""
    taken = [0] * len(families)
    for _ in range(size):
        index = min(range(len(families)), key=lambda i: (taken[i] + 0.5) / families[i][1])
        taken[index] += 1
        yield next(families[index][0])
