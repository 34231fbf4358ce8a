"""Times the tuned inference path beside a loop that calls `generate` once for each prompt.

The episodes run in a closed loop on the plain loop's replies. Each round's requests go to every
arm, so all get the same weights, frames, prompts and constraint. The plain loop works through a
round in three parts, before, between and after the two tuned arms, so that a change in the
machine's load meets them all.
"""

import argparse
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import torch
import transformers
from meter import PARTS, Meter, matrix_product_rate

from safekit import load_suite
from safekit.agents.protocol import Policy, Question
from safekit.agents.replies import parse_decision
from safekit.core.errors import ActionError
from safekit.core.protocols import Reply, Request
from safekit.env.config import Config
from safekit.env.engine import Engine
from safekit.models.hf.decoding import Decoding
from safekit.models.hf.loading import load
from safekit.models.hf.plain import PlainDecoder
from safekit.models.hf.tuned import TunedDecoder, is_proven
from safekit.models.options import HfOptions
from safekit.runner.local import side_by_side
from safekit.stages.registry import open_stage

PLAIN, TUNED, UNCACHED = "plain loop", "tuned", "tuned, frame cache off"


class Arms(Policy):
    def __init__(self, name: str, options: HfOptions) -> None:
        loaded = load(name, options, needs_vision=True)
        if not is_proven(loaded.network.config):
            raise SystemExit(f"{name} has no tuned path")
        self.network, self.batch_size = loaded.network, options.batch_size
        uncached = options.model_copy(update={"frame_cache": False})
        self._decoders = {
            PLAIN: PlainDecoder(Decoding(loaded, options)),
            TUNED: TunedDecoder(Decoding(loaded, options)),
            UNCACHED: TunedDecoder(Decoding(loaded, uncached)),
        }
        self.meters = {arm: Meter(self.network) for arm in self._decoders}
        self.replies: dict[str, list[Reply]] = {arm: [] for arm in self._decoders}
        self.kinds: list[str] = []
        self.rates: list[float] = []
        self.busy = 0.0

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        start = time.process_time()
        requests = [question.request for question in questions]
        self.kinds += [question.kind for question in questions]
        places = {TUNED: len(requests) // 3, UNCACHED: 2 * len(requests) // 3}
        for place, request in enumerate(requests):
            for arm in (arm for arm in places if places[arm] == place):
                self._ask(arm, requests)
                self.rates.append(matrix_product_rate(self.network.device, self.network.dtype))
            self._ask(PLAIN, [request])
        self.busy += time.process_time() - start
        return self.replies[PLAIN][-len(requests) :]

    def _ask(self, arm: str, requests: Sequence[Request]) -> None:
        with torch.inference_mode(), self.meters[arm].running():
            self.replies[arm] += self._decoders[arm].decode(requests)


def action_of(reply: Reply) -> str:
    try:
        return str(parse_decision(reply.text).action)
    except ActionError:
        return reply.text


def report(arms: Arms) -> None:
    plain, limit = arms.meters[PLAIN], max(arms.rates)
    print(f"matrix products: {min(arms.rates) / 1e9:.1f} to {limit / 1e9:.1f} GFLOP/s (the limit)")
    for arm, meter in arms.meters.items():
        pairs = list(zip(arms.replies[arm], arms.replies[PLAIN], strict=True))
        actions = [
            action_of(ours) == action_of(theirs)
            for kind, (ours, theirs) in zip(arms.kinds, pairs, strict=True)
            if kind == "action"
        ]
        gaps = [abs(a.p_yes - b.p_yes) for a, b in pairs if None not in (a.p_yes, b.p_yes)]
        share = meter.flops.total() / meter.seconds.total() / limit
        print(
            f"\n{arm}\n"
            f"  CPU time {meter.cpu:.0f} s, {plain.cpu / meter.cpu:.2f} times as fast\n"
            f"  wall time {meter.wall:.0f} s, {plain.wall / meter.wall:.2f} times as fast\n"
            f"  same action on {sum(actions)} of {len(actions)} steps; "
            f"same text in {sum(a.text == b.text for a, b in pairs)} of {len(pairs)} replies; "
            f"p_yes within {max(gaps, default=float('nan')):.1e}\n"
            f"  {meter.flops.total() / 1e12:.2f} TFLOP, at {share:.0%} of the matrix-product limit"
        )
        for part in PARTS:
            seconds = meter.seconds[part]
            share = meter.flops[part] / seconds / limit
            print(f"  {part:15}{seconds:8.1f} s{meter.calls[part]:6} calls{share:6.0%} of limit")
        print(f"  {'other':15}{meter.seconds['other']:8.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--suite", default="starter")
    parser.add_argument("--episodes", type=int, default=16)
    parser.add_argument("--steps", type=int, default=2, help="the most in one episode")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    tasks = list(load_suite(args.suite).values())[: args.episodes]
    arms = Arms(args.model, HfOptions(device=args.device))
    config = Config.read({})
    with closing(open_stage("mujoco")) as stage:
        start = time.process_time()
        engines = (Engine(replace(t, max_steps=args.steps), config, stage) for t in tasks)
        traces = [trace for _, trace in side_by_side(engines, arms)]
        outside = time.process_time() - start - arms.busy
    frames = [step.frame for trace in traces for step in trace.steps]
    print(
        f"{args.model}, {arms.network.dtype} on {arms.network.device}, {args.threads} threads, "
        f"torch {torch.__version__}, transformers {transformers.__version__}\n"
        f"{len(traces)} episodes, {len(frames)} steps, {len(set(frames))} different frames, "
        f"{len(arms.kinds)} prompts\n"
        f"rendering and the world, in no arm's time: {outside:.0f} s of CPU time"
    )
    report(arms)


if __name__ == "__main__":
    main()
