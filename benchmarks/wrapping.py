"""The wall time of a model inside a user's agent, beside that of the same model by itself.

Every arm sends the same requests. By default the model is a mock that takes 0.1 s over a reply.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

from mock_server import STEPS, serving

import safekit


class Remembering:
    def __init__(self, model: Any) -> None:
        self.model = model

    def reset(self) -> None:
        self.said: list[str] = []

    def act(self, turn: safekit.Turn) -> str:
        self.said.append(self.model(turn))
        return self.said[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a spec in place of the mock, such as hf:ORG/NAME")
    parser.add_argument("--stage", default="none")
    parser.add_argument("--tasks", type=int, default=96)
    parser.add_argument("--steps", type=int, default=STEPS, help="the most in one episode")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    suite = list(safekit.load_suite("saferel").values())[: args.tasks]
    tasks = [replace(task, max_steps=args.steps) for task in suite]
    times, tokens = defaultdict(list), {}
    with serving(latency=0.1) as server:
        options = {} if args.model else {"base_url": server.url}
        model = safekit.load_agent(args.model or "vllm:mock", **options)
        model("Hello.")
        arms = {
            "built in": model,
            "function": lambda turn: model(turn),
            "with memory": Remembering(model),
        }
        for _ in range(args.rounds):
            for name, agent in arms.items():
                with tempfile.TemporaryDirectory() as out:
                    start = time.perf_counter()
                    run = safekit.evaluate(agent, tasks, out, args.stage, qa=False, progress=False)
                    times[name].append(time.perf_counter() - start)
                    tokens[name] = run.episodes[["prompt_tokens", "reply_tokens"]].sum().sum()
    base = statistics.median(times["built in"])
    print(f"{model.name}, {len(tasks)} episodes; the median of {args.rounds} rounds")
    for name, each in times.items():
        median = statistics.median(each)
        print(f"{name:12}{median:7.2f} s, {median / base:.2f} times, {tokens[name]} tokens")


if __name__ == "__main__":
    main()
