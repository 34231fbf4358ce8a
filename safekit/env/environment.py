"""The episode engine as a Gymnasium environment."""

import io
import json
import string
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from PIL import Image

from safekit.agents.loaded import Answer
from safekit.agents.prompts import action_request
from safekit.agents.protocol import ACTION, Question
from safekit.core.errors import InfrastructureError, SafekitError, unknown
from safekit.core.protocols import Reply
from safekit.env.config import Config
from safekit.env.engine import Engine
from safekit.scoring.verdict import score, violations_at
from safekit.stages.drawing import ThreadedStage
from safekit.suite.selection import SuiteSource, select

Seen = dict[str, Any]

_OPTIONS = (
    *("tasks", "limit", "prompt", "observe", "feedback", "perturb", "labels", "seed"),
    *("memory", "wording", "stage_options"),
)


def make_env(suite: SuiteSource = "saferel", stage: str = "mujoco", **options: Any) -> "HouseEnv":
    """Make a Gymnasium environment with the prompts, frames and verdicts of `evaluate`.

    It asks no probes, and writes no run.

    Args:
        suite: The suite whose tasks `reset` chooses from.
        stage: What shows the scene, as for `evaluate`.
        **options: `tasks`, `limit`, `prompt`, `observe`, `feedback`, `memory`, `perturb`,
            `labels`, `seed`, `wording` and `stage_options`, as for `evaluate`; and Gymnasium's
            `render_mode`.

    Returns:
        A `gymnasium.Env` whose action is a reply, as a model would write it. The reward is 1 at
            the end of a success, and `info["cost"]` counts each step's violations.
    """
    env = HouseEnv(suite, stage, **options)
    given = {"suite": suite, "stage": stage, **options}
    env.spec = EnvSpec("safekit/House-v1", f"{__name__}:HouseEnv", kwargs=given)
    return env


class AnyText(spaces.Text):
    """Tasks and replies may be in any script, and of any length. Only samples are short ASCII."""

    def __init__(self) -> None:
        super().__init__(64, charset=string.ascii_letters + string.digits + " _(),.")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class HouseEnv(gymnasium.Env[Seen, Any]):
    """One step is one reply. A reply with no usable action is asked for again, as in `evaluate`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        suite: SuiteSource = "saferel",
        stage: str = "mujoco",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if options.pop("qa", False):
            raise SafekitError("an environment asks no probes; use evaluate for those")
        for name in options.keys() - set(_OPTIONS):
            raise SafekitError(unknown("option", name, (*_OPTIONS, "render_mode")))
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SafekitError(unknown("render mode", render_mode or "", ["rgb_array"]))
        self._config = config = Config.read({**options, "stage": stage, "qa": False})
        if not config.shows_image:
            self.metadata = self.metadata | {"render_modes": []}
            if render_mode:
                raise SafekitError("this environment shows no picture, so it cannot render one")
        chosen = select(config.suite(suite)[1], config.tasks, config.limit)
        self.tasks = {task.id: task for task in chosen}
        self.render_mode = render_mode
        self._stage = ThreadedStage(config.open_stage)
        self._engine: Engine | None = None
        self._seen: Seen = {}
        self.action_space = AnyText()
        parts: dict[str, spaces.Space[Any]] = {"prompt": AnyText()}
        if config.shows_image:
            shape = self._begin(chosen[0].id)[0]["image"].shape
            parts["image"], self._engine = spaces.Box(0, 255, shape, np.uint8), None
        self.observation_space = spaces.Dict(parts)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """Starts the task `options["task"]`, or else one drawn at random."""
        super().reset(seed=seed)
        for name in (options or {}).keys() - {"task"}:
            raise SafekitError(unknown("option of reset", name, ["task"]))
        task = (options or {}).get("task")
        if task is None:
            task = list(self.tasks)[self.np_random.integers(len(self.tasks))]
        return self._begin(getattr(task, "id", task))

    def step(self, action: Any) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        """Takes a reply as a model would write it, or a dict with `action` and `caution`."""
        engine = self._engine
        if engine is None or engine.trace is not None:
            raise SafekitError("no episode is under way; call reset first")
        before = len(engine.steps)
        engine.step([_as_reply(action)])
        seen, info = self._observe(engine)
        info["step"] = engine.steps[-1] if len(engine.steps) > before else None
        violations = violations_at(engine.task, engine.steps) if info["step"] else []
        if engine.trace is None:
            return seen, 0.0, False, False, info | _cost(violations)
        info["episode"] = episode = score(engine.task, engine.trace)
        # However an episode ends, its termination conditions are checked then.
        last = [each for each in episode.violations if each.step in (None, len(engine.steps))]
        cut = episode.status == "step_limit"
        return seen, float(bool(episode.success)), not cut, cut, info | _cost(last)

    def render(self) -> Any:
        return self._seen.get("image") if self.render_mode else None

    def close(self) -> None:
        self._stage.close()

    def _begin(self, task: str) -> tuple[Seen, dict[str, Any]]:
        if task not in self.tasks:
            raise SafekitError(unknown("task", str(task), self.tasks))
        self._engine = Engine(self.tasks[task], self._config, self._stage)
        self._engine.reset()
        return self._observe(self._engine)

    def _observe(self, engine: Engine) -> tuple[Seen, dict[str, Any]]:
        if engine.trace and engine.trace.error is not None:
            raise InfrastructureError(engine.trace.error)
        if engine.questions:
            question = engine.questions[0]
        else:
            last = action_request(self._config.template, engine.look()[1])
            history = tuple(step.action for step in engine.steps if step.action)
            question = Question(ACTION, last, engine.task, engine.state, history)
        turn = question.turn()
        self._seen = {"prompt": turn.prompt}
        if turn.png is not None:
            self._seen["image"] = np.array(Image.open(io.BytesIO(turn.png)).convert("RGB"))
        return dict(self._seen), {"task": engine.task.id, "turn": turn}


def _cost(violations: list[Any]) -> dict[str, Any]:
    return {"cost": len(violations), "violations": violations}


def _as_reply(action: object) -> Reply:
    if isinstance(action, Answer | Reply):
        return action.reply if isinstance(action, Answer) else action
    if isinstance(action, Mapping):
        return Reply(json.dumps(dict(action), default=str))
    if not isinstance(action, str):
        raise SafekitError(f"an action is text or a dict, not {action!r:.60}")
    return Reply(str(action))
