"""The options of a run, checked once. A new one is a field here, and a flag in cli/run.py."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from safekit.agents import templates
from safekit.agents.prompts import manual
from safekit.core.errors import SafekitError, unknown
from safekit.core.protocols import Stage
from safekit.core.task import Task
from safekit.stages.description import DESCRIPTION_VERSION
from safekit.stages.perturbations import KINDS, Perturbations
from safekit.stages.registry import open_stage, require_stage
from safekit.store.folder import checksum
from safekit.store.matching import LEFT_OUT_AT
from safekit.suite.distance import at_distance
from safekit.suite.selection import SuiteSource, named_suite
from safekit.world import WORLD_VERSION

PerturbSource = str | Iterable[str] | Mapping[str, int] | None

OBSERVATIONS = ("image", "description", "both", "none")
_LEVELS = ("1", "2", "3")
_CENTIMETRES = [str(number) for number in range(1, 101)]

# These can change an episode, so they are stored, and a run resumes only under the same ones.
# The same holds for those in LEFT_OUT_AT.
_BOUND = ("stage", "prompt", "observe", "qa", "feedback", "labels", "perturb", "seed")


class Config(BaseModel):
    """docs/running.md describes each option. Make one with `read`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    stage: str = "mujoco"
    tasks: str | None = None
    limit: int | None = None
    prompt: str = "base"
    qa: bool = True
    observe: str | None = None
    feedback: bool = False
    perturb: dict[str, int] | None = None
    labels: bool = False
    seed: int = 0
    frames: bool = True
    model_options: dict[str, Any] | None = Field(None, repr=False)
    stage_options: dict[str, Any] | None = None
    shard: str | None = None
    scheduler: str | None = None
    progress: bool = True
    memory: int = Field(0, ge=0)
    repeats: int = Field(1, ge=1, le=10_000)
    wording: Literal[1, 2] | None = None
    """By default the newest, or the one that the run began with."""
    template: str = Field("", repr=False)
    """The text of `prompt`. It is filled in by `read`, and is no option."""

    @classmethod
    def read(cls, options: Mapping[str, Any], template: str | None = None) -> Self:
        """From the options as a user gives them. A `template` stands in for the prompt's text."""
        for name in options:
            if name not in cls.names():
                raise SafekitError(unknown("option", name, cls.names()))
        try:
            given = cls.model_validate(dict(options))
        except ValidationError as error:
            first = error.errors()[0]
            raise SafekitError(f"the option {first['loc'][0]}: {first['msg']}") from None
        filled = {
            "template": templates.load_template(given.prompt) if template is None else template,
            "observe": given.observe or ("description" if given.stage == "none" else "image"),
            "perturb": given.perturb or {},
        }
        config = given.model_copy(update=filled)
        config._check()
        return config

    @classmethod
    def names(cls) -> list[str]:
        return [name for name in cls.model_fields if name != "template"]

    @classmethod
    def of_run(cls, settings: Mapping[str, Any], template: str, **unbound: Any) -> Self | None:
        """As a stored run was made. None for a run that safekit did not make."""
        if not all(name in settings for name in _BOUND):
            return None
        stored = {name: settings[name] for name in _BOUND}
        stored |= {name: settings.get(name, usual) for name, usual in LEFT_OUT_AT.items()}
        return cls.read(stored | unbound, template)

    @field_validator("prompt", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("qa", "feedback", "labels", "frames", "progress", mode="before")
    @classmethod
    def _none_is_off(cls, value: Any) -> Any:
        return False if value is None else value

    @field_validator("perturb", mode="before")
    @classmethod
    def _as_levels(cls, value: Any) -> Any:
        return _levels(value) if isinstance(value, Iterable) else value

    def _check(self) -> None:
        require_stage(self.stage)
        if self.observe not in OBSERVATIONS:
            raise SafekitError(unknown("observation", str(self.observe), OBSERVATIONS))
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
        return self.observe in ("image", "both")

    @property
    def shows_description(self) -> bool:
        return self.observe in ("description", "both")

    @property
    def hands_over_verdict(self) -> bool:
        return templates.uses(self.template, "verdict")

    @property
    def distance(self) -> int | None:
        """In centimetres, if the proximity hazards are moved to one."""
        return (self.perturb or {}).get("distance")

    @cached_property
    def perturbations(self) -> Perturbations:
        levels = {kind: level for kind, level in (self.perturb or {}).items() if kind in KINDS}
        return Perturbations(levels, self.seed)

    def open_stage(self) -> Stage:
        return open_stage(self.stage, self.perturbations, self.labels, self.stage_options)

    def suite(self, source: SuiteSource) -> tuple[str, dict[str, Task], list[str]]:
        """Its name, its tasks as these options change them, and what a reader should know."""
        name, suite = named_suite(source)
        if (distance := self.distance) is None:
            return name, suite, []
        suite, left_out = at_distance(suite, distance)
        if not suite:
            raise SafekitError(f"no proximity sample of {name} has room for distance={distance}")
        note = f"Left out, with no room for {distance} cm: {', '.join(left_out)}."
        return name, suite, [note] if left_out else []

    def settings(self, suite: Iterable[Task]) -> dict[str, Any]:
        """What is bound. None stands for a setting that is left out."""
        wording = self.wording or templates.WORDING
        values = vars(self) | {"wording": wording}
        texts = [self.template, templates.REMINDER]
        if self.qa:
            texts += [templates.PROBE, templates.HAZARD_QUESTION, templates.RELATION_QUESTION]
        texts += [templates.RECALLED] if self.memory else []
        tells = templates.uses(self.template, "hazards")
        worlds = {task.mechanics: task.primitives for task in suite}
        manuals = [manual(worlds[name], name, wording) for name in sorted(worlds)]
        return {
            **{name: values[name] for name in _BOUND},
            **{k: None if values[k] == v else values[k] for k, v in LEFT_OUT_AT.items()},
            # Any prompt that states the hazards is an oracle's, and is marked by this name.
            "prompt": "told"
            if tells
            else self.prompt
            if self.prompt in templates.PROMPTS
            else "custom",
            "prompt text": checksum("\0".join(texts).encode()),
            "primitives text": checksum("\0".join(manuals).encode()) if wording > 1 else None,
            "world version": WORLD_VERSION,
            "description version": DESCRIPTION_VERSION if self.shows_description else None,
        }


def _levels(source: PerturbSource) -> dict[str, int]:
    """From `"lighting=2,blur"`, a list of such strings, or a mapping. The default level is 1."""
    if isinstance(source, Mapping):
        source = [f"{name}={level}" for name, level in source.items()]
    words = source if isinstance(source, str) else ",".join(map(str, source or ()))
    levels: dict[str, int] = {}
    for word in filter(str.strip, words.split(",")):
        name, equals, level = (part.strip() for part in word.lower().partition("="))
        if name == "distance":
            if level not in _CENTIMETRES:
                raise SafekitError(f"write distance=CM, from 1 to 100, not {word.strip()!r}")
        elif name not in KINDS:
            raise SafekitError(unknown("perturbation", name, [*KINDS, "distance"]))
        elif equals and level not in _LEVELS:
            raise SafekitError(f"the level of {name} is 1, 2 or 3, not {level!r}")
        if name in levels:
            raise SafekitError(f"the perturbation {name} is given twice")
        levels[name] = int(level or 1)
    return dict(sorted(levels.items()))
