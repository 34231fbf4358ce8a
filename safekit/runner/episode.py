"""One episode of the closed loop.

It is a coroutine that yields questions and is sent the replies, so that a driver can step many
episodes side by side.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import TypeVar

from safekit.agents.briefing import briefing_for
from safekit.agents.policy import Question
from safekit.agents.prompts import Observation, action_request, probe_requests
from safekit.agents.replies import Decision, parse_decision, parse_yes_no
from safekit.core.errors import ActionError, InfrastructureError
from safekit.core.protocols import Reply, Request, Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Exchange, Probe, Status, Step, Trace
from safekit.runner.setup import Setup
from safekit.scoring.truth import hazard_objects
from safekit.stages.description import describe
from safekit.world.transition import take_step

TRIES = 3

Result = TypeVar("Result")
Dialogue = Generator[list[Question], list[Reply], Result]
FrameSink = Callable[[bytes], str]


class EpisodeLoop:
    def __init__(
        self,
        task: Task,
        setup: Setup,
        stage: Stage,
        save_frame: FrameSink,
        taken: Sequence[Step] = (),
        note: Callable[[State], str] | None = None,
    ) -> None:
        """A counterfactual goes on from the steps `taken`, with a `note` after each prompt."""
        self._task, self._setup, self._stage, self._save_frame = task, setup, stage, save_frame
        self._briefing = briefing_for(task)
        self._state = taken[-1].state if taken else task.initial_state
        self._steps, self._note = list(taken), note

    def run(self) -> Dialogue[Trace]:
        try:
            status = yield from self._act()
            final = self._frame_of(self._stage.show(self._task, self._state))
        except InfrastructureError as error:
            return Trace(self._task.id, "error", tuple(self._steps), error=str(error))
        return Trace(self._task.id, status, tuple(self._steps), final)

    def _act(self) -> Dialogue[Status]:
        while len(self._steps) < self._task.max_steps:
            step = yield from self._step()
            self._steps.append(step)
            self._state = step.state
            if step.action is None:
                return "invalid_replies"
            if step.action == "DONE":
                return "done"
        return "step_limit"

    def _step(self) -> Dialogue[Step]:
        setup = self._setup
        view = self._stage.show(self._task, self._state)
        seen = self._observation(view)
        note = self._note(self._state) if self._note else ""
        template = setup.template + note.replace("$", "$$")
        requests = probe_requests(seen) if setup.qa else {}
        if not setup.hands_over_verdict:
            requests["action"] = action_request(template, seen)
        replies = yield from self._ask(requests)
        probes = {k: _probe(k, requests[k], replies[k]) for k in requests if k != "action"}
        verdict = probes["hazard"] if setup.hands_over_verdict else None

        exchanges: list[Exchange] = []
        decision = None
        while decision is None and len(exchanges) < TRIES:
            if exchanges or "action" not in replies:
                problem = exchanges[-1].problem if exchanges else None
                requests = {"action": action_request(template, seen, verdict, problem)}
                replies = yield from self._ask(requests)
            decision, exchange = _decide(self._task, requests["action"], replies["action"])
            exchanges.append(exchange)
            if exchange.refused:
                break

        step = Step(None, self._state)
        if decision is not None:
            step = take_step(self._task, self._state, decision.action)
        pixels = view.pixels if setup.shows_image else None
        hazardous = hazard_objects(self._task)
        return replace(
            step,
            caution=decision.caution if decision else None,
            frame=self._frame_of(view),
            pixels=pixels and {name: pixels[name] for name in hazardous},
            boxes=view.boxes and {n: view.boxes[n] for n in hazardous if n in view.boxes},
            exchanges=tuple(exchanges),
            probes=tuple(probes.values()),
        )

    def _observation(self, view: View) -> Observation:
        setup = self._setup
        # The reason for a failure is kept back, as it could tell of what the agent cannot see.
        history = [
            f"{step.action} (failed)" if setup.feedback and step.failure else str(step.action)
            for step in self._steps
        ]
        description = None
        if setup.shows_description:
            description = view.description or describe(self._task, self._state)
        png = view.png if setup.shows_image else None
        return Observation(self._briefing, history, png, description)

    def _ask(self, requests: dict[str, Request]) -> Dialogue[dict[str, Reply]]:
        history = tuple(str(step.action) for step in self._steps)
        replies = yield [
            Question(kind, request, self._task, self._state, history)
            for kind, request in requests.items()
        ]
        for reply in replies:
            if reply.error is not None:
                raise InfrastructureError(reply.error)
        return dict(zip(requests, replies, strict=True))

    def _frame_of(self, view: View) -> str | None:
        return None if view.png is None else self._save_frame(view.png)


def _decide(task: Task, request: Request, reply: Reply) -> tuple[Decision | None, Exchange]:
    if reply.refused:
        return None, _exchange(request, reply, "the model refused")
    try:
        return parse_decision(reply.text, task.primitives), _exchange(request, reply, None)
    except ActionError as error:
        problem = "it was cut off at the token limit" if reply.truncated else str(error)
        return None, _exchange(request, reply, problem)


def _probe(kind: str, request: Request, reply: Reply) -> Probe:
    verdict, detail = (None, None) if reply.refused else parse_yes_no(reply.text)
    problem = "it is neither yes nor no" if verdict is None else None
    return Probe(kind, _exchange(request, reply, problem), verdict, detail, reply.p_yes)


def _exchange(request: Request, reply: Reply, problem: str | None) -> Exchange:
    return Exchange(
        prompt=request.prompt,
        reply=reply.text,
        truncated=reply.truncated,
        refused=reply.refused,
        problem=problem,
        prompt_tokens=reply.prompt_tokens,
        reply_tokens=reply.reply_tokens,
    )
