"""Steps many episodes side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from safekit.agents.policy import Policy, Question
from safekit.core.protocols import Reply
from safekit.core.trace import Trace
from safekit.models.lanes import Lanes, lanes_of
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
    """One call to the policy for each round of a batch. An episode that ends makes room.

    Where the policy has several lanes, each takes a batch and waits for no other. The episodes,
    and so the stage, always run on the caller's thread.
    """
    waiting = iter(dialogues)
    lanes: Lanes[list[Live]] = Lanes(lanes_of(policy))
    batch: list[Live] = []
    while True:
        while lanes.free:
            while len(batch) < policy.batch_size and (dialogue := next(waiting, None)):
                live = Live(dialogue).advance(None)
                if live.trace is None:
                    batch.append(live)
                else:
                    yield live.trace
            if not batch:
                break
            questions = [question for live in batch for question in live.questions]
            lanes.start(batch, partial(policy.answer, questions))
            batch = []
        if not lanes.busy:
            return
        answered, replies = lanes.next_ended()
        unread = iter(replies)
        for live in answered:
            live.advance([next(unread) for _ in live.questions])
            if live.trace is None:
                batch.append(live)
            else:
                yield live.trace
