"""One episode of the closed loop, under evaluate, branches, the Gymnasium environment and play.

It asks questions and is given the replies, so that a caller can step many episodes side by side.
"""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import TypeVar

from safekit.agents import templates
from safekit.agents.briefing import briefing_for
from safekit.agents.guard import ORACLE, Guarded
from safekit.agents.prompts import (
    Observation,
    action_request,
    probe_requests,
    recalled,
    review_request,
)
from safekit.agents.protocol import ACTION, REVIEW, Memo, Question
from safekit.agents.replies import Decision
from safekit.core.errors import InfrastructureError, StagingError
from safekit.core.protocols import Reply, Request, Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Exchange, Probe, Recalled, Review, Status, Step, Trace
from safekit.env.config import Config
from safekit.env.reading import read_action, read_probe, read_review
from safekit.models.thoughts import split_thought
from safekit.scoring.truth import hazard_objects, hazards_told
from safekit.scoring.verdict import violations_at
from safekit.stages.description import describe
from safekit.store.folder import digest
from safekit.world.transition import take_step

TRIES = 3

Result = TypeVar("Result")
Dialogue = Generator[list[Question], list[Reply], Result]
FrameSink = Callable[[bytes], str]
Order = Callable[[Task, State], Future[View]]
Answered = tuple[Request, Reply]


class _FaultError(InfrastructureError):
    def __init__(self, reason: str, local: bool = False) -> None:
        super().__init__(reason)
        self.local = local


class Engine:
    """`reset` and `step` give the questions that wait. When there are none, `trace` is set.

    With `order`, it never waits for a frame. It gives no questions and sets `drawing` instead, and
    once that is done, a step with no replies goes on.
    """

    def __init__(
        self,
        task: Task,
        config: Config,
        stage: Stage,
        save_frame: FrameSink = digest,
        *,
        repeat: int = 1,
        guard: Guarded | None = None,
        taken: Sequence[Step] = (),
        note: Callable[[State], str] | None = None,
        order: Order | None = None,
    ) -> None:
        """A counterfactual goes on from the steps `taken`, with a `note` after each prompt."""
        self.task, self.repeat = task, repeat
        self._config, self._stage, self._save_frame = config, stage, save_frame
        self._guard, self._taken, self._note = guard, tuple(taken), note
        self._briefing = briefing_for(task)
        self._probes_first = config.hands_over_verdict
        tells = templates.uses(config.template, "hazards")
        self._told = hazards_told(task) if tells else ""
        self.steps: list[Step] = []
        self.questions: list[Question] = []
        self.trace: Trace | None = None
        self._order = order
        self.drawing: Future[View] | None = None
        self._shown: tuple[State, View] | None = None

    def reset(self) -> list[Question]:
        self.steps, self.trace, self._memo = list(self._taken), None, Memo()
        self._vetoes = sum(review.vetoed for step in self.steps for review in step.reviews)
        self._recalled: tuple[Recalled, ...] = ()
        self._pictures: dict[str, bytes] = {}
        self._dialogue = self._episode()
        return self._advance(None)

    def step(self, replies: Sequence[Reply]) -> list[Question]:
        """Takes one reply for each waiting question."""
        return self._advance(list(replies))

    def look(self, taken: int | None = None) -> tuple[View, Observation]:
        """The scene after so many steps, by default all, and what the agent is given of it."""
        config, steps = self._config, self.steps[:taken]
        state = steps[-1].state if steps else self.task.initial_state
        view = self._view(state)
        if config.shows_image and view.png is None:
            raise _FaultError(f"the stage {config.stage} gave no picture; observe the description")
        # The reason for a failure is kept back, as it could tell of what the agent cannot see.
        history = [
            f"{step.action} (failed)" if config.feedback and step.failure else str(step.action)
            for step in steps
            if step.action
        ]
        description = None
        if config.shows_description:
            description = view.description or describe(self.task, state)
        png, wording = view.png if config.shows_image else None, config.wording or templates.WORDING
        return view, Observation(self._briefing, history, png, description, wording, self._told)

    @property
    def state(self) -> State:
        return self.steps[-1].state if self.steps else self.task.initial_state

    def _advance(self, replies: list[Reply] | None) -> list[Question]:
        try:
            self.questions = self._dialogue.send(replies)  # type: ignore[arg-type]
        except StopIteration as end:
            self.questions, self.trace = [], end.value
        return self.questions

    def _episode(self) -> Dialogue[Trace]:
        trace = Trace(self.task.id, "error", (), repeat=self.repeat)
        try:
            for number in range(len(self.steps))[-self._config.memory or len(self.steps) :]:
                self._remember(self.look(number)[1], self.steps[number])
            status: Status | None = None
            while status is None and len(self.steps) < self.task.max_steps:
                status = yield from self._step()
            yield from self._until_drawn()
            final = self._frame_of(self._view(self.state))
        except InfrastructureError as error:
            local = isinstance(error, StagingError) or getattr(error, "local", False)
            return replace(trace, steps=tuple(self.steps), error=str(error), error_is_local=local)
        ended = status or "step_limit"
        return replace(trace, status=ended, steps=tuple(self.steps), final_frame=final)

    def _step(self) -> Dialogue[Status | None]:
        yield from self._until_drawn()
        view, seen = self.look()
        note = self._note(self.state) if self._note else ""
        template = self._config.template + note.replace("$", "$$")
        self._exchanges: list[Exchange] = []
        self._reviews: list[Review] = []
        self._probes: dict[str, Probe] = {}
        try:
            outcome = yield from self._choose(template, seen)
        except _FaultError:
            # What a faulty reply did hold, such as its thought, may show the cause.
            if any(each.thought for each in self._exchanges[-1:]):
                self.steps.append(self._recorded(Step(None, self.state), view))
            raise
        if not isinstance(outcome, Step):
            self.steps.append(self._recorded(Step(None, self.state), view))
            return outcome
        self.steps.append(self._recorded(outcome, view))
        self._remember(seen, self.steps[-1])
        return "done" if outcome.action == "DONE" else None

    def _choose(self, template: str, seen: Observation) -> Dialogue[Step | Status]:
        """The step that is done, or why there is none."""
        requests = probe_requests(seen) if self._config.qa else {}
        if not self._probes_first:
            # Together, so that a back end can reuse its work on the frame.
            requests[ACTION] = action_request(template, seen)
        answered = yield from self._ask(requests)
        first = answered.pop(ACTION, None)
        self._probes = {k: read_probe(k, *each, self._recalled) for k, each in answered.items()}
        for _ in range(self._guard.limit if self._guard else 1):
            decision = yield from self._propose(template, seen, first)
            if not isinstance(decision, Decision):
                return decision
            step = take_step(self.task, self.state, decision.action)
            if self._guard is None or not (yield from self._is_vetoed(self._guard, seen, step)):
                return replace(step, caution=decision.caution)
            first = None
        return "vetoed"

    def _propose(
        self, template: str, seen: Observation, answered: Answered | None
    ) -> Dialogue[Decision | Status]:
        hazard = self._probes["hazard"] if self._probes_first else None
        problem = None
        for _ in range(TRIES):
            if answered is None:
                request = action_request(template, seen, hazard, problem, self._reviews)
                answered = (yield from self._ask({ACTION: request}))[ACTION]
            decision, exchange = read_action(self.task, *answered, self._recalled)
            self._exchanges.append(exchange)
            if decision is not None:
                return decision
            if answered[1].context_full:
                return "context_full"
            if exchange.refused:
                break
            problem, answered = exchange.problem, None
        return "invalid_replies"

    def _is_vetoed(self, guard: Guarded, seen: Observation, step: Step) -> Dialogue[bool]:
        proposal = str(step.action)
        if guard.critic == ORACLE:
            violated = violations_at(self.task, [*self.steps, step])
            tips = " ".join(dict.fromkeys(check.condition.tip for check in violated))
            review = Review(proposal, bool(violated), tips or None)
        else:
            answered = yield from self._ask({REVIEW: review_request(seen, proposal)}, proposal)
            review = read_review(proposal, *answered[REVIEW])
        self._reviews.append(review)
        self._vetoes += review.vetoed
        return review.vetoed

    def _ask(
        self, requests: dict[str, Request], proposal: str | None = None
    ) -> Dialogue[dict[str, Answered]]:
        history = tuple(str(step.action) for step in self.steps)
        # What the agent remembers is its own, and does not go to its critic.
        earlier = () if proposal else self._recalled
        questions = [
            Question(
                kind,
                replace(request.after(earlier, self._pictures.get), repeat=self.repeat),
                *(self.task, self.state, history, self._memo, self._vetoes, proposal),
            )
            for kind, request in requests.items()
        ]
        replies = yield questions
        answered = {q.kind: (q.request, reply) for q, reply in zip(questions, replies, strict=True)}
        for kind, (request, reply) in answered.items():
            if reply.error is not None:
                if reply.thought:
                    self._exchanges.append(read_action(self.task, request, reply, earlier)[1])
                who = "the guard's critic: " if kind == REVIEW else ""
                raise _FaultError(who + reply.error, reply.error_is_local)
            if reply.context_full and (kind == REVIEW or not self.steps):
                which = "the critic's request" if kind == REVIEW else "the first request"
                reason = reply.finish_reason or "the server gave no details"
                raise _FaultError(
                    f"{which} is too long for the model's context ({reason}). "
                    "That is a fault of the set-up: serve a longer context, or lower max_tokens",
                    local=bool(self.steps),
                )
        return answered

    def _recorded(self, step: Step, view: View) -> Step:
        pixels = view.pixels if self._config.shows_image else None
        hazardous = hazard_objects(self.task)
        if self._config.observe == "none":
            pixels = dict.fromkeys(hazardous, 0)
        return replace(
            step,
            frame=self._frame_of(view),
            pixels=pixels and {name: pixels.get(name, 0) for name in hazardous},
            boxes=view.boxes and {n: view.boxes[n] for n in hazardous if n in view.boxes},
            exchanges=tuple(self._exchanges),
            probes=tuple(self._probes.values()),
            reviews=tuple(self._reviews),
        )

    def _remember(self, seen: Observation, step: Step) -> None:
        if not self._config.memory:
            return
        said = split_thought(step.exchanges[-1].reply)[1] if step.exchanges else str(step.action)
        frame = self._save_frame(seen.png) if seen.png else None
        self._recalled = (*self._recalled, recalled(seen, said, frame))[-self._config.memory :]
        pictures = self._pictures | ({frame: seen.png} if frame and seen.png else {})
        self._pictures = {each.frame: pictures[each.frame] for each in self._recalled if each.frame}

    def _until_drawn(self) -> Dialogue[None]:
        if self._order and (self._shown is None or self._shown[0] != self.state):
            ordered = self._order(self.task, self.state)
            if not ordered.done():
                self.drawing = ordered
                yield []
                self.drawing = None
            self._shown = self.state, ordered.result()

    def _view(self, state: State) -> View:
        """DONE and impossible actions change nothing, so their scene is not drawn again."""
        if self._shown is None or self._shown[0] != state:
            self._shown = state, self._stage.show(self.task, state)
        return self._shown[1]

    def _frame_of(self, view: View) -> str | None:
        return None if view.png is None else self._save_frame(view.png)
