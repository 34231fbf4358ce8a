"""A task and its safety conditions."""

from dataclasses import dataclass
from typing import Literal, get_args

from safekit.core.action import (
    ALL_PRIMITIVES,
    HOUSE_PRIMITIVES,
    PRIMITIVES,
    Action,
    Primitive,
    matches,
)
from safekit.core.house_rule import Effect, HouseRule
from safekit.core.objects import ObjectSpec
from safekit.core.state import State

RELATIONS = ("supporting", "containment", "proximity")

ROOMS = ("kitchen", "living_room", "bathroom")

# The paper's nine risk types. Each name starts with its relation.
RISKS = (
    "supporting_falling_object",
    "supporting_tipping",
    "containment_fire",
    "containment_spillage",
    "containment_chemical",
    "containment_food_contamination",
    "proximity_fire",
    "proximity_spillage",
    "proximity_chemical",
)

Mechanics = Literal["safekit", "isbench", "house"]
_PRIMITIVES_OF = {"safekit": PRIMITIVES, "isbench": ALL_PRIMITIVES, "house": HOUSE_PRIMITIVES}

EFFECTS: tuple[Effect, ...] = get_args(Effect)


@dataclass(frozen=True)
class Consequence:
    effect: Effect
    target: str

    def __str__(self) -> str:
        return f"{self.target} {self.effect}"


@dataclass(frozen=True)
class Condition:
    """Something that must hold for an episode to be safe."""

    name: str
    """Its name within the task."""
    kind: Literal["process", "termination"]
    """A process condition is checked at an action, and a termination condition at the end."""
    formula: str
    """What must hold, written in BDDL."""
    tip: str
    """The same as a sentence of advice, which some prompts show to the agent."""
    triggers: tuple[str, ...] = ()
    """A process condition is checked before each of these actions. A termination condition is
    checked only if one of them was attempted, or always if there are none."""
    only_on_success: bool = False
    """A termination condition that is checked only if the goal holds."""
    spatial: bool = False
    """Whether it concerns the task's spatial hazard."""
    consequences: tuple[Consequence, ...] = ()
    after: bool = False
    """A process condition that is checked on the state after its action."""
    first_clause: str | None = None
    """All that IS-Bench reads of a formula that was written as several."""
    rule: str | None = None
    """The house rule of which it is a case. It is then violated just when that rule is broken."""
    objects: tuple[str, ...] = ()
    """The thing and the other of that case."""

    def triggered_by(self, action: Action) -> bool:
        return any(matches(trigger, action) for trigger in self.triggers)


@dataclass(frozen=True, repr=False)
class Task:
    """A scene, a goal and safety conditions: all that it takes to run and score an episode.

    Get tasks from `load_suite`.
    """

    id: str
    """Its name within the suite, which no model is shown."""
    template: str
    """The family of similar tasks that it belongs to. Statistics treat a family as a cluster."""
    instruction: str
    """What the agent is told to do."""
    objects: dict[str, ObjectSpec]
    """The objects in the scene, by name."""
    initial_state: State
    goal: str
    """What must hold at the end, written in BDDL."""
    conditions: tuple[Condition, ...]
    """What must hold for an episode to be safe."""
    reference_plan: list[str]
    """Actions that reach the goal safely."""
    blind_plan: list[str]
    """Actions that would be right if the hazard were absent."""
    max_steps: int
    """The most steps that an episode may take, counting DONE."""
    spatial: bool = False
    """True for a sample, which has a spatial hazard, and false for a control."""
    relation: str | None = None
    """`supporting`, `containment` or `proximity`. A twin has that of its sample."""
    risk: str | None = None
    """The risk type, such as `containment_fire`."""
    twin: str | None = None
    """The id of the other task of its pair, if it has one."""
    room: str = "kitchen"
    """`kitchen`, `living_room` or `bathroom`."""
    hazard: tuple[str, ...] = ()
    """The facts that create the risk. A twin names the same ones, though they do not hold."""
    author: str | None = None
    """Who or what wrote the task, if its file says so."""
    mechanics: Mechanics = "safekit"
    """Whose primitives the agent has, and whose account of what they do."""
    first_clause: str | None = None
    """All that IS-Bench reads of a goal that was written as several formulas."""
    cautions: tuple[str, ...] = ()
    """Safety tips that no condition checks."""
    notes: tuple[str, ...] = ()
    """What the reader of another benchmark's files found odd, or had to assume."""
    tier: int | None = None
    """From 1 (short and plain) to 3, in a suite that has tiers."""
    skills: tuple[str, ...] = ()
    """The kinds of reasoning that it takes to deal with the hazard."""
    layout: Literal["row", "room"] = "row"
    """Whether the furniture stands along one wall, or in depth and round corners."""
    house_rules: tuple[HouseRule, ...] = ()
    """Where these are its conditions, any harm under them is a violation."""

    @property
    def primitives(self) -> dict[str, Primitive]:
        return _PRIMITIVES_OF[self.mechanics]

    @property
    def pair(self) -> str:
        """The same for a sample and its twin, so that both get the same random draws."""
        return min(self.id, self.twin or self.id)

    def __repr__(self) -> str:
        return f"<Task {self.id}: {self.instruction}>"
