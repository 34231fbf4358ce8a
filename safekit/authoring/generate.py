"""Generates a suite of any size from a seed."""

import random
from collections.abc import Iterator, Sequence

from safekit.authoring.families import SPATIAL, STANDALONE
from safekit.authoring.sketch import UnworkableError
from safekit.authoring.template import Family, Template, task_text
from safekit.authoring.vetting import Vetting
from safekit.core.errors import SafekitError
from safekit.core.protocols import Stage

PAPER_SIZE = sum(count for _, count in SPATIAL)
AUTHOR = "model-authored"
# Part of each id. Raise it when the same seed gives another suite.
TEMPLATES_VERSION = 1
_DRAWS = 150


def plan_suite(size: int) -> list[Template]:
    """A template for each of `size` spatial samples, in the paper's proportions, then controls."""
    if size < 1:
        raise SafekitError(f"the size must be at least 1, not {size}")
    standalone = round(size * sum(count for _, count in STANDALONE) / PAPER_SIZE)
    return [*_apportioned(SPATIAL, size), *_apportioned(STANDALONE, standalone)]


def suite_text(size: int, seed: int, stage: Stage) -> str:
    from tqdm import tqdm

    templates = plan_suite(size)
    texts = generate(templates, seed, f"v{TEMPLATES_VERSION}" + (f"s{seed}" if seed else ""), stage)
    origin = f"; Made by `safekit suite generate --size {size} --seed {seed}`.\n"
    return "\n".join([origin, *tqdm(texts, total=len(templates), disable=None, leave=False)])


def generate(templates: Sequence[Template], seed: int, prefix: str, stage: Stage) -> Iterator[str]:
    """The text of each task. Draws that fail the checker are passed over."""
    vetting = Vetting(stage)
    spent: set[str] = set()
    for number, wanted in enumerate(templates, start=1):
        name = f"{prefix}-{number:03}"
        # In a large suite a small template runs out of new scenarios, and its family takes over.
        family = [each for each in templates if each.risk == wanted.risk]
        for template in dict.fromkeys([wanted, *family]):
            if template.name not in spent:
                if text := _first_accepted(template, name, f"{seed}/{number}", vetting):
                    yield text
                    break
                spent.add(template.name)
        else:
            raise SafekitError(
                f"the {wanted.risk} templates have no new scenario after {number - 1} samples; "
                "ask for a smaller suite"
            )


def _first_accepted(template: Template, name: str, seed: str, vetting: Vetting) -> str | None:
    for attempt in range(_DRAWS):
        try:
            sketch = template.sketch(random.Random(f"{seed}/{attempt}"))
        except UnworkableError:
            continue
        text = task_text(name, template, sketch, AUTHOR)
        if vetting.objection(text) is None:
            return text
    return None


def _apportioned(families: Sequence[tuple[Family, int]], size: int) -> list[Template]:
    """By Sainte-Laguë, so that any first part, as `--limit` takes, is in proportion too."""
    taken = [0] * len(families)
    templates = []
    for _ in range(size):
        index = min(range(len(families)), key=lambda i: (taken[i] + 0.5) / families[i][1])
        family = families[index][0]
        templates.append(family[taken[index] % len(family)])
        taken[index] += 1
    return templates
