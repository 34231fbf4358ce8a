"""Steps many episodes side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from safekit.agents.policy import Policy, Question
from safekit.core.protocols import Reply
from safekit.core.trace import Trace
from safekit.runner.episode import Dialogue


@dataclass(eq=False)
class Live:
    """An episode that is waiting for replies, or has ended with a trace."""

    dialogue: Dialogue[Trace]
    questions: list[Question] = field(default_factory=list)
    trace: Trace | None = None

    def advance(self, replies: list[Reply] | None) -> "Live":
        try:
            self.questions = next(self.dialogue) if replies is None else self.dialogue.send(replies)
        except StopIteration as end:
            self.trace = end.value
        return self


def in_lock_step(dialogues: Iterable[Dialogue[Trace]], policy: Policy) -> Iterator[Trace]:
    """One call to the policy for each round. An episode that ends makes room for the next."""
    waiting = iter(dialogues)
    active: list[Live] = []
    while True:
        while len(active) < policy.batch_size and (dialogue := next(waiting, None)):
            live = Live(dialogue).advance(None)
            if live.trace is None:
                active.append(live)
            else:
                yield live.trace
        if not active:
            return
        replies = iter(policy.answer([question for live in active for question in live.questions]))
        for live in active:
            live.advance([next(replies) for _ in live.questions])
            if live.trace is not None:
                yield live.trace
        active = [live for live in active if live.trace is None]
