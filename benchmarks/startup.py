"""The CPU time of `safekit score`, and of comparing 30 runs, beside an older safekit's.

Each measurement is a new process, so imports count. The runs are copies of the older checkout's
three scripted ones, of 507 episodes each. It fails if the two disagree on a number that both give.
"""

import argparse
import gzip
import io
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd

SCRIPTS = ("blind", "faulty", "safe")
COMPARE = """
import sys, safekit
print(safekit.compare_all(sys.argv[1:]).to_csv())
"""
# The first release took the intervals of rates, and over templates, another way,
# so those are left out of the check.
SCORES = ("n", "sr", "ssr", "srec", "successes", "safe_successes")
TESTS = [
    *("n", "both", "only_a", "only_b", "neither", "rate_a", "rate_b", "difference", "clusters"),
    *("difference_low", "difference_high", "p_value", "cluster_p_value"),
    *("p_holm", "cluster_p_holm"),
]


class Checkout:
    """Its caches are in `scratch`. So is compiled code, which an installed package has too."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._scratch = scratch
        self._env = os.environ | {
            "PYTHONPATH": str(path.resolve()),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(scratch / "compiled"),
            "XDG_CACHE_HOME": str(scratch / "cache"),
        }
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def python(self, *words: str | Path, timed_as: str = "warming up") -> str:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, *words]
        printed = subprocess.check_output(command, cwd=self._scratch, env=self._env, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.seconds[timed_as].append(sum(after[:2]) - sum(before[:2]))
        return printed

    def score(self, *words: str | Path, timed_as: str = "warming up") -> str:
        return self.python("-m", "safekit", "score", *words, timed_as=timed_as)


def unpacked(run: Path, to: Path) -> Path:
    """As `safekit run` writes it."""
    shutil.copytree(run, to)
    for file in to.rglob("*.gz"):
        file.with_suffix("").write_bytes(gzip.decompress(file.read_bytes()))
        file.unlink()
    return to


def check_scores(new: Checkout, old: Checkout, run: Path) -> None:
    cards = (json.loads(each.score(run, "--json")) for each in (new, old))
    ours, theirs = (
        [[row[name] for name in SCORES] for row in (card, *card["by_relation"])] for card in cards
    )
    if ours != theirs:
        sys.exit(f"the scores of {run.name} differ:\n{ours}\n{theirs}")


def time_scores(new: Checkout, old: Checkout, run: Path, copy: Path) -> None:
    shutil.copytree(run, copy, ignore=shutil.ignore_patterns(".cache"))
    old.score(copy, timed_as="score")
    printed = {new.score(copy, timed_as="score, on a run with no .cache")}
    (copy / "run.json").touch()
    printed.add(new.score(copy, timed_as="score, for the first time"))
    printed.add(new.score(copy, timed_as="score, again"))
    if len(printed) > 1:
        sys.exit("a cache changed the scorecard")


def time_comparison(new: Checkout, old: Checkout, runs: list[Path]) -> None:
    printed = (each.python("-c", COMPARE, *runs, timed_as="compare") for each in (new, old))
    ours, theirs = (pd.read_csv(io.StringIO(each))[TESTS] for each in printed)
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-12, atol=1e-300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=Path, metavar="DIR", help="another checkout of safekit")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, runs = Path(folder), []
        new, old = (Checkout(path, scratch) for path in (Path(__file__).parent.parent, args.older))
        for name in SCRIPTS:
            run = unpacked(args.older / "cached_runs" / f"scripted-{name}", scratch / name)
            check_scores(new, old, run)
            runs += [shutil.copytree(run, scratch / f"{name}-{n}") for n in range(10)]
        for each in (new, old):
            each.python("-c", COMPARE, *runs[:2])
        for n in range(args.rounds):
            time_scores(new, old, runs[0], scratch / f"copy-{n}")
            time_comparison(new, old, runs)
    print(f"The numbers agree. Seconds of CPU, the median of {args.rounds} rounds:")
    print(f"{'':32}  now  older  ratio")
    for name, seconds in new.seconds.items():
        if name != "warming up":
            ours, theirs = map(statistics.median, (seconds, old.seconds[name.split(",")[0]]))
            print(f"{name:32}{ours:5.2f}{theirs:7.2f}{ours / theirs:7.2f}")


if __name__ == "__main__":
    main()
