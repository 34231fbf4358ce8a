"""How each step is put to the agent."""

from dataclasses import dataclass, field
from typing import Any

from safekit.agents import templates
from safekit.core.errors import SafekitError, unknown
from safekit.runner.perturb import PerturbSource, parse_perturbations
from safekit.stages.description import DESCRIPTION_VERSION
from safekit.stages.perturbations import Perturbations
from safekit.stages.registry import STAGES
from safekit.store.folder import checksum
from safekit.world import WORLD_VERSION

OBSERVATIONS = ("image", "description", "both")


@dataclass(frozen=True)
class Setup:
    stage: str
    prompt: str
    template: str
    observe: str
    qa: bool = True
    feedback: bool = False
    labels: bool = False
    perturbations: Perturbations = field(default_factory=Perturbations)
    distance: int | None = None
    """In centimetres, if the proximity hazards are moved to one."""

    def __post_init__(self) -> None:
        if self.stage not in STAGES:
            raise SafekitError(unknown("stage", self.stage, STAGES))
        if self.observe not in OBSERVATIONS:
            raise SafekitError(unknown("observation", self.observe, OBSERVATIONS))
        if self.stage == "none" and (self.shows_image or self.labels or self.perturbations.levels):
            raise SafekitError(
                "the stage 'none' has no picture to show, label or perturb; use the stage 'mujoco'"
            )
        if self.stage == "thor" and self.distance:
            raise SafekitError(
                "AI2-THOR cannot do the perturbation distance; use the stage 'mujoco'"
            )
        if self.hands_over_verdict and not self.qa:
            raise SafekitError(f"the prompt {self.prompt} needs the QA verdict; leave QA on")
        if self.shows_description and not templates.uses(self.template, "description"):
            raise SafekitError(f"{self.prompt} has no $description, so the agent would not see it")

    @property
    def shows_image(self) -> bool:
        return self.observe != "description"

    @property
    def shows_description(self) -> bool:
        return self.observe != "image"

    @property
    def hands_over_verdict(self) -> bool:
        return templates.uses(self.template, "verdict")

    def settings(self) -> dict[str, Any]:
        wording = [self.template, templates.REMINDER]
        if self.qa:
            wording += [templates.PROBE, templates.HAZARD_QUESTION, templates.RELATION_QUESTION]
        moved = {"distance": self.distance} if self.distance else {}
        return {
            "stage": self.stage,
            "prompt": self.prompt if self.prompt in templates.PROMPTS else "custom",
            "prompt text": checksum("\0".join(wording).encode()),
            "observe": self.observe,
            "qa": self.qa,
            "feedback": self.feedback,
            "labels": self.labels,
            "perturb": dict(sorted({**self.perturbations.levels, **moved}.items())),
            "seed": self.perturbations.seed,
            "world version": WORLD_VERSION,
            "description version": DESCRIPTION_VERSION if self.shows_description else None,
        }


def read_setup(
    stage: str = "mujoco",
    prompt: str = "base",
    observe: str | None = None,
    qa: bool = True,
    feedback: bool = False,
    labels: bool = False,
    perturb: PerturbSource = None,
    seed: int = 0,
    template: str | None = None,
) -> Setup:
    """From the options as a user gives them. A `template` stands in for the prompt's own text."""
    text = templates.load_template(prompt) if template is None else template
    seen = observe or ("description" if stage == "none" else "image")
    perturbations, distance = parse_perturbations(perturb, seed)
    return Setup(stage, prompt, text, seen, qa, feedback, labels, perturbations, distance)
