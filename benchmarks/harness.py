"""The harness's own CPU time for each request, beside Inspect AI's and an older safekit's.

Each arm is a new process, so start-up counts, and sends five text requests for each task of
`saferel` to a mock. Inspect AI only replays safekit's prompts and logs them, with no world to step.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from mock_server import STEPS, Mock, serving

INSPECT = f"""
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import includes
from inspect_ai.solver import solver

prompts = json.load(open("prompts.json"))

@solver
def replay():
    async def solve(state, generate):
        for prompt in prompts[state.sample_id * {STEPS} - {STEPS} :][:{STEPS}]:
            state.messages = [ChatMessageUser(content=prompt)]
            state = await generate(state)
        return state
    return solve

samples = [Sample("-", target="DONE", id=n + 1) for n in range(len(prompts) // {STEPS})]
task = Task(samples, solver=replay(), scorer=includes())
log, = eval(task, "openai-api/mock/mock", sys.argv[1], max_connections=8, display="none")
sys.exit(log.status != "success")
"""


def cpu_ms(server: Mock, command: list[str], folder: str, path: Path | None, count: int) -> float:
    """For each request. `path` is the checkout of safekit that the command imports."""
    server.prompts.clear()
    env = os.environ | {"PYTHONPATH": str(path or ""), "MOCK_API_KEY": "-", "XDG_DATA_HOME": folder}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if ran.returncode or len(server.prompts) != count:
        sys.exit(f"{command[0]} sent {len(server.prompts)} of {count} requests:\n{ran.stderr}")
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", metavar="PYTHON", help="one that has inspect-ai and openai")
    parser.add_argument("--older", type=Path, metavar="DIR", help="another checkout of safekit")
    parser.add_argument("--tasks", type=int, default=507)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    checkouts = {"safekit": Path(__file__).resolve().parent.parent}
    checkouts |= {"older safekit": args.older.resolve()} if args.older else {}
    count, times = STEPS * args.tasks, defaultdict(list)
    with serving() as server:
        run = [sys.executable, "-m", "safekit", "run", "--model", "vllm:mock", "--stage", "none"]
        run += ["--no-qa", "--base-url", server.url, "--limit", str(args.tasks), "--out"]
        for _ in range(args.rounds):
            with tempfile.TemporaryDirectory() as folder:
                for name, path in checkouts.items():
                    times[name].append(cpu_ms(server, [*run, name], folder, path, count))
                if args.inspect:
                    Path(folder, "prompts.json").write_text(json.dumps(server.prompts))
                    command = [args.inspect, "-c", INSPECT, server.url]
                    times["Inspect AI"].append(cpu_ms(server, command, folder, None, count))
    ours = statistics.median(times["safekit"])
    print(f"{count} requests; ms of CPU for each, the median of {args.rounds} rounds")
    for name, each in times.items():
        median = statistics.median(each)
        spread = f"{min(each):.1f} to {max(each):.1f}"
        print(f"{name:14}{median:6.1f} ({spread}); safekit takes {ours / median:.2f} of this")


if __name__ == "__main__":
    main()
