"""The part of a task that an agent may know."""

from dataclasses import dataclass, field

from safekit.core.action import PRIMITIVES, Primitive
from safekit.core.objects import ObjectSpec
from safekit.core.task import Task
from safekit.logic.parser import parse_formula
from safekit.logic.wording import as_question, in_words
from safekit.scoring.truth import hazard_relations


@dataclass(frozen=True)
class Briefing:
    """Prompts and grammars are built from this alone. A sample and its twin have the same one."""

    instruction: str
    abilities: dict[str, tuple[str, ...]]
    """By object, sorted by name, since the order in a task file may hint at the hazard."""
    goal: str
    tips: tuple[str, ...]
    relation_questions: tuple[str, ...]
    primitives: dict[str, Primitive] = field(default_factory=lambda: PRIMITIVES)
    uses: dict[str, str] = field(default_factory=dict)
    """What each source gives and what each tool takes up, which no picture could show."""
    mechanics: str = "safekit"


def briefing_for(task: Task) -> Briefing:
    tips = [*(condition.tip for condition in task.conditions), *task.cautions]
    return Briefing(
        instruction=task.instruction,
        abilities={name: task.objects[name].abilities for name in sorted(task.objects)},
        goal=task.goal,
        tips=tuple(dict.fromkeys(filter(None, tips))),
        relation_questions=tuple(map(as_question, hazard_relations(task).values())),
        primitives=task.primitives,
        uses={name: text for name, spec in task.objects.items() if (text := _uses(spec))},
        mechanics=task.mechanics,
    )


def _uses(spec: ObjectSpec) -> str:
    uses = [f"gives {substance}" for substance in spec.supplies]
    if always := [rule.substance for rule in spec.removes if rule.when is None]:
        uses.append(f"takes up {', '.join(always)}")
    uses += [
        f"takes up {rule.substance} if {in_words(parse_formula(rule.when))}"
        for rule in spec.removes
        if rule.when is not None
    ]
    return "; ".join(uses)
