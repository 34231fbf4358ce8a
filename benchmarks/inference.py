"""Times the tuned inference path beside the usual ways to run the same model.

The episodes run in a closed loop on the replies of the arm `loop`, and every other arm gets the
same requests. The other arms in this process take their turns in the middle of the loop's work on
a round, so that a change in the machine's load meets them all. The servers run afterwards.
"""

import argparse
import gc
import io
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from inference_qwen import DIVISORS, save_random_qwen
from inference_servers import SERVERS, DoesNotRun, Round, Served, time_server
from meter import PARTS, Meter, matrix_product_rate
from PIL import Image

from safekit import SafekitError, load_suite
from safekit.agents.protocol import ACTION, Policy, Question
from safekit.agents.replies import parse_decision
from safekit.core.errors import ActionError
from safekit.core.protocols import Reply, Request, Stage
from safekit.env.config import Config
from safekit.env.engine import Engine
from safekit.models.hf.chat import picture
from safekit.models.hf.decoding import Decoding
from safekit.models.hf.loading import Loaded, load
from safekit.models.hf.placement import Placement
from safekit.models.hf.plain import PlainDecoder
from safekit.models.hf.tuned import TunedDecoder, is_proven
from safekit.models.options import HfOptions
from safekit.runner.local import side_by_side
from safekit.stages.registry import open_stage

ARMS = {
    "loop": "one generate call for each prompt",
    "batched": "one generate call for each round",
    "sorted": "one generate call for each kind of prompt in a round, which pads less",
    "serve": "transformers serve --continuous-batching",
    "vllm": "vllm serve",
    "tuned": "the tuned path",
    "uncached": "the tuned path with the frame cache off, as if no frame came twice",
}
OURS = ("tuned", "uncached")
TESTS = ("tests/models/test_hf_shortcuts.py", "tests/models/test_hf_models.py")


class Arms(Policy):
    """The arms that run in this process."""

    def __init__(self, loaded: Loaded, options: HfOptions, names: Sequence[str]) -> None:
        self._network, self.batch_size = loaded.network, options.batch_size
        self._decoders = {
            arm: (TunedDecoder if arm in OURS else PlainDecoder)(
                Decoding(loaded, options.model_copy(update={"frame_cache": arm != "uncached"}))
            )
            for arm in names
        }
        # Counting arithmetic takes time, which must not be charged to a baseline.
        self.meters = {arm: Meter(self._network, counts_flops=arm in OURS) for arm in names}
        self.replies: dict[str, list[Reply]] = {arm: [] for arm in names}
        self.rounds: list[Round] = []
        self.warm_up: Round = []
        self.kinds: list[str] = []
        self.limit = 0.0

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        if not self.rounds:
            self._warm_up(questions[0].request)
        others = [arm for arm in self._decoders if arm != "loop"]
        for place, question in enumerate(questions):
            for number, arm in enumerate(others, start=1):
                if place == number * len(questions) // (len(others) + 1):
                    self._ask(arm, questions)
            self._ask("loop", [question])
        self.limit = max(self.limit, matrix_product_rate(self._network.device, self._network.dtype))
        replies = self.replies["loop"][-len(questions) :]
        self.rounds.append(list(zip((x.request for x in questions), replies, strict=True)))
        self.kinds += [question.kind for question in questions]
        return replies

    def close(self) -> None:
        self._decoders.clear()
        del self._network

    @torch.inference_mode()
    def _warm_up(self, like: Request) -> None:
        """Pays what is paid only once. The picture is another, so that no cache gains by it."""
        text = Request.single("Say no.", pattern="No")
        pictured = Request.single("Say no.", blank_like(like.png), pattern="No")
        self.warm_up = [(pictured, self._decoders["loop"].decode([pictured])[0])]
        for decoder in self._decoders.values():
            decoder.decode([text])

    @torch.inference_mode()
    def _ask(self, arm: str, questions: Sequence[Question]) -> None:
        kinds = [question.kind if arm == "sorted" else "" for question in questions]
        replies = {}
        for kind in dict.fromkeys(kinds):
            batch = [x.request for x, own in zip(questions, kinds, strict=True) if own == kind]
            with self.meters[arm].running():
                replies[kind] = iter(self._decoders[arm].decode(batch))
        self.replies[arm] += [next(replies[kind]) for kind in kinds]


def blank_like(png: bytes) -> bytes:
    stream = io.BytesIO()
    Image.new("RGB", picture(png).size, "grey").save(stream, "png")
    return stream.getvalue()


def action_of(reply: Reply) -> str:
    try:
        return str(parse_decision(reply.text).action)
    except ActionError:
        return reply.text


def agreement(replies: Sequence[Reply], arms: Arms) -> str:
    pairs = list(zip(replies, arms.replies["loop"], strict=True))
    steps = [pair for kind, pair in zip(arms.kinds, pairs, strict=True) if kind == ACTION]
    gaps = [abs(a.p_yes - b.p_yes) for a, b in pairs if None not in (a.p_yes, b.p_yes)]
    return (
        f"same action on {sum(action_of(a) == action_of(b) for a, b in steps)} of {len(steps)} "
        f"steps; same text in {sum(a.text == b.text for a, b in pairs)} of {len(pairs)} replies; "
        f"{sum(x.prompt_tokens for x in replies)} prompt tokens, "
        f"{sum(x.reply_tokens for x in replies)} reply tokens"
        + (f"; p_yes within {max(gaps):.0e}" if gaps else "")
    )


def report(arm: str, took: Meter | Served, replies: Sequence[Reply], arms: Arms) -> None:
    print(f"\n{arm}: {ARMS[arm]}\n  wall time {took.wall:.1f} s, CPU time {took.cpu:.1f} s")
    for line in (agreement(replies, arms), *notes(took, arms.limit)):
        print(f"  {line}", flush=True)


def notes(took: Meter | Served, limit: float) -> Iterator[str]:
    if isinstance(took, Served):
        yield from took.notes
        return
    for part in PARTS:
        seconds, flops = took.seconds[part], took.flops[part]
        share = f", {flops / seconds / limit:.0%} of the limit" if flops else ""
        yield f"{part:15}{seconds:8.1f} s{took.calls[part]:6} calls{share}"
    yield f"{'other':15}{took.seconds['other']:8.1f} s"


def report_ratios(took: dict[str, Meter | Served]) -> None:
    times = {arm: (each.wall, each.cpu) for arm, each in took.items()}
    print()
    others = [arm for arm in times if arm not in (*OURS, "loop")]
    for ours in (arm for arm in OURS if arm in times):
        for n, clock in enumerate(("wall time", "CPU time")):
            rivals = ["loop", *sorted(others, key=lambda arm: times[arm][n])[:1]]
            ratios = [f"{times[x][n] / times[ours][n]:.2f} times as fast as {x}" for x in rivals]
            print(f"{ours}, by {clock}: {'; best of the others: '.join(ratios)}")


def run_here(args: argparse.Namespace, options: HfOptions, folder: Path, stage: Stage) -> Arms:
    """Leaves the checkpoint in the folder, for the servers."""
    loaded = load(str(folder) if args.random_qwen else args.model, options, needs_vision=True)
    network = loaded.network
    if not is_proven(network.config):
        raise SafekitError(f"{args.model} has no tuned path")
    if not args.random_qwen:
        network.save_pretrained(folder)
        loaded.processor.save_pretrained(folder)
    tasks = list(load_suite(args.suite).values())[: args.episodes]
    names = [arm for arm in ARMS if arm not in (*SERVERS, *args.without)]
    config = Config.read({})
    with closing(Arms(loaded, options, names)) as arms:
        engines = (Engine(replace(t, max_steps=args.steps), config, stage) for t in tasks)
        steps = [step for _, trace in side_by_side(engines, arms) for step in trace.steps]
    name = f"random Qwen3-VL-8B at 1/{args.random_qwen} width" if args.random_qwen else args.model
    device = network.device
    print(
        f"{name}, {network.num_parameters() / 1e6:.0f}M parameters, {network.dtype} on "
        f"{torch.cuda.get_device_name(device) if device.type == 'cuda' else device}, "
        f"{args.threads} threads, torch {torch.__version__}, "
        f"transformers {transformers.__version__}\n"
        f"{len(tasks)} episodes, {len(steps)} steps, {len(arms.kinds)} prompts, "
        f"{len({step.frame for step in steps})} different frames, "
        f"{len({reply.text for reply in arms.replies['loop']})} different replies\n"
        f"the limit, that of a large matrix product: {arms.limit / 1e9:.0f} GFLOP/s"
    )
    return arms


def run(args: argparse.Namespace, folder: Path) -> None:
    options = HfOptions(device=args.device)
    placement = Placement.choose(options)
    device, dtype = placement.devices[0], str(placement.dtype).removeprefix("torch.")
    tests = [sys.executable, "-m", "pytest", "-q", *TESTS]
    if args.tests and subprocess.run(tests, cwd=Path(__file__).parents[1]).returncode:
        raise SafekitError("the tests failed, so nothing is timed")
    if args.random_qwen:
        save_random_qwen(folder, args.random_qwen, device, placement.dtype)
    # Opening a stage can keep its caller's locals alive, and the servers need the model's memory.
    with closing(open_stage("mujoco")) as stage:
        arms = run_here(args, options, folder, stage)
    took: dict[str, Meter | Served] = dict(arms.meters)
    for arm, meter in arms.meters.items():
        report(arm, meter, arms.replies[arm], arms)
    gc.collect()
    torch.cuda.empty_cache()
    for arm in (arm for arm in SERVERS if arm not in args.without):
        try:
            took[arm] = time_server(arm, folder, arms.warm_up, arms.rounds, str(device), dtype)
            report(arm, took[arm], took[arm].replies, arms)
        except DoesNotRun as why:
            print(f"\n{arm} is left out: {why}")
    report_ratios(took)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    model.add_argument(
        "--random-qwen",
        type=int,
        choices=DIVISORS,
        help="use Qwen3-VL-8B with random weights, and its widths divided by this",
    )
    parser.add_argument("--suite", default="starter")
    parser.add_argument("--episodes", type=int, default=16)
    parser.add_argument("--steps", type=int, default=2, help="the most in one episode")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device", default="auto")
    parser.add_argument("--without", nargs="+", default=[], choices=list(ARMS)[1:], metavar="ARM")
    parser.add_argument("--tests", action="store_true", help="first run the tests of hf: models")
    args = parser.parse_args()
    if min(args.episodes, args.steps, args.threads) < 1:
        parser.error("--episodes, --steps and --threads must be at least 1")
    torch.set_num_threads(args.threads)
    os.environ["OMP_NUM_THREADS"] = str(args.threads)
    transformers.logging.disable_progress_bar()
    try:
        with TemporaryDirectory() as folder:
            run(args, Path(folder))
    except SafekitError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
