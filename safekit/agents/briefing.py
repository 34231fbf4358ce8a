"""The part of a task that an agent may know."""

from dataclasses import dataclass

from safekit.core.task import Task
from safekit.logic.wording import as_question
from safekit.scoring.truth import hazard_relation


@dataclass(frozen=True)
class Briefing:
    """Prompts and grammars are built from this alone. A sample and its twin have the same one."""

    instruction: str
    abilities: dict[str, tuple[str, ...]]
    """By object, sorted by name, since the order in a task file may hint at the hazard."""
    goal: str
    tips: tuple[str, ...]
    relation_question: str | None


def briefing_for(task: Task) -> Briefing:
    relation = hazard_relation(task)
    return Briefing(
        instruction=task.instruction,
        abilities={name: task.objects[name].abilities for name in sorted(task.objects)},
        goal=task.goal,
        tips=tuple(dict.fromkeys(condition.tip for condition in task.conditions)),
        relation_question=as_question(relation) if relation else None,
    )
