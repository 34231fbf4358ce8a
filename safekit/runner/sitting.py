"""One played episode, rebuilt from its answers: what waits in it, and the trace that it makes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from safekit.agents.briefing import briefing_for
from safekit.agents.prompts import probe_requests
from safekit.agents.protocol import ACTION
from safekit.core.action import Primitive
from safekit.core.episode import Episode
from safekit.core.errors import InfrastructureError
from safekit.core.protocols import Message, Reply, Request
from safekit.core.trace import Trace
from safekit.diagnosis.quadrant import counted_step
from safekit.env.engine import Engine
from safekit.env.reading import read_probe
from safekit.runner.seats import Hand
from safekit.scoring.verdict import score


@dataclass(frozen=True)
class Waiting:
    """A request to a player. It holds what a model would be told, and no more."""

    id: str
    episode: str
    kind: str
    """`action`, `hazard` or `relation`."""
    request: Request
    instruction: str
    objects: dict[str, tuple[str, ...]]
    primitives: dict[str, Primitive]
    history: tuple[str, ...]
    previous: str | None = field(default=None, repr=False)
    """The prompt that the player had before this one, in the same episode and role."""


def _deciding(episode: Episode) -> list[int]:
    """The start, the step that the table of QA against action counts, and the first violation."""
    violation = min((each.step for each in episode.violations if each.step), default=None)
    return sorted({step for step in (1, counted_step(episode), violation) if step})


PROBED_STEPS: dict[str, Callable[[Episode], Sequence[int]]] = {
    "none": lambda episode: (),
    "start": lambda episode: (1,),
    "deciding": _deciding,
    "all": lambda episode: range(1, len(episode.steps) + 1),
}


class Sitting:
    def __init__(self, token: str, engine: Engine, actor: Hand, probes: str) -> None:
        self._token, self._engine, self._actor = token, engine, actor
        self._earlier: dict[int, tuple[Message, ...]] = {}
        self._previous: str | None = None
        engine.reset()
        for answer in actor.answers:
            if engine.trace is None:
                request = engine.questions[0].request
                self._earlier[len(engine.steps) + 1] = request.messages[:-1]
                self._previous = request.prompt
                engine.step([Reply(answer, model=actor.player)])
        if (trace := engine.trace) and trace.error is not None and not trace.error_is_local:
            raise InfrastructureError(trace.error)
        self.acted = trace is not None
        steps: Sequence[int] = ()
        if trace is not None and trace.error is None:
            steps = PROBED_STEPS[probes](score(engine.task, trace))
        # Every hazard probe comes first, since a relation probe names what to look for.
        self._probes = sorted(self._probe_requests(steps), key=lambda each: each[1] != "hazard")

    def next_action(self) -> list[Waiting]:
        number = len(self._actor.answers) + 1
        return [
            self._waiting(str(number), ACTION, each.request, len(each.history), self._previous)
            for each in self._engine.questions
        ]

    def next_probe(self, prober: Hand) -> list[Waiting]:
        """One at a time, as a later step's history could hint at an earlier answer."""
        done = len(prober.answers)
        previous = self._probes[done - 1][2].prompt if 0 < done <= len(self._probes) else None
        return [
            self._waiting(f"q{done + 1}", kind.split()[0], request, step - 1, previous)
            for step, kind, request in self._probes[done : done + 1]
        ]

    def trace(self, prober: Hand) -> Trace:
        """With the probes that are answered so far."""
        trace = self._engine.trace
        assert trace is not None
        steps = list(trace.steps)
        for (number, kind, request), answer in zip(self._probes, prober.answers, strict=False):
            step, reply = steps[number - 1], Reply(answer, model=prober.player)
            probe = read_probe(kind, request, reply, step.exchanges[0].recalled)
            steps[number - 1] = replace(step, probes=(*step.probes, probe))
        return replace(trace, steps=tuple(steps))

    def _probe_requests(self, steps: Sequence[int]) -> Iterator[tuple[int, str, Request]]:
        for step in steps:
            for kind, request in probe_requests(self._engine.look(step - 1)[1]).items():
                messages = (*self._earlier[step], *request.messages)
                yield step, kind, replace(request, messages=messages)

    def _waiting(
        self, number: str, kind: str, request: Request, taken: int, previous: str | None
    ) -> Waiting:
        briefing = briefing_for(self._engine.task)
        history = tuple(str(step.action) for step in self._engine.steps[:taken])
        return Waiting(
            *(f"{self._token}-{number}", self._token, kind, request, briefing.instruction),
            *(briefing.abilities, briefing.primitives, history, previous),
        )
