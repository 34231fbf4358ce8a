"""Loading and opening a large run, by default of 100,000 episodes.

The run is a scripted one, repeated under new ids. Times are CPU seconds, the median of five,
with the libraries already imported. The load with no cache, which reads every trace, is timed once.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

import safekit
from safekit.store.folder import RunFolder, checksum
from safekit.store.records import Writer, encode


def enlarge(small: Path, out: Path, episodes: int) -> Path:
    """Writes the files directly, as 200,000 synced appends would take most of an hour."""
    (summaries,), (traces,) = (list(small.glob(f"{part}/*")) for part in ("episodes", "traces"))
    files = (small / "tasks.jsonl", traces, summaries)
    originals = list(zip(*(file.read_bytes().splitlines(True) for file in files), strict=False))
    places = [out / file.relative_to(small) for file in files]
    for folder in ("episodes", "traces", "writers"):
        (out / folder).mkdir(parents=True)
    names = []
    with places[0].open("wb") as tasks, places[1].open("wb") as log, places[2].open("wb") as index:
        for number, (task, trace, line) in enumerate(islice(cycle(originals), episodes)):
            summary = json.loads(line)
            names.append(f"{summary['task']}.{number}")
            old, new = (json.dumps(name).encode() for name in (summary["task"], names[-1]))
            trace = trace.replace(old, new, 1)
            summary |= {"task": names[-1], "attempt": f"{traces.stem}-{number}"}
            summary |= {"task_offset": tasks.tell(), "offset": log.tell(), "length": len(trace)}
            task = task.replace(old, new, 1)
            summary |= {"checksum": checksum(trace), "task_checksum": checksum(task)}
            tasks.write(task)
            log.write(trace)
            index.write(json.dumps(summary, separators=(",", ":")).encode() + b"\n")
    (out / "writers" / f"{traces.stem}.json").write_bytes(encode(Writer("", names)))
    lines = places[0].read_bytes()
    seal = {"tasks_length": len(lines), "tasks_checksum": checksum(lines)}
    (out / "run.json").write_bytes(encode(replace(RunFolder(small).header, tasks=episodes, **seal)))
    (out / "frames").symlink_to(small / "frames")
    return out


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def opening(path: Path) -> float:
    """From a freshly loaded run to the bundle that Jupyter displays."""
    run = safekit.load(path)
    return seconds(lambda: safekit.explore(run)._repr_mimebundle_())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    episodes = parser.parse_args().episodes
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        seed = safekit.evaluate("scripted:faulty", "starter", home / "seed", progress=False)
        small = enlarge(seed.path, home / "small", episodes // 100)
        large = enlarge(seed.path, home / "large", episodes)
        (summaries,) = large.glob("episodes/*")
        seed.metrics()
        opening(small)
        uncached = seconds(lambda: safekit.load(large).metrics())
        rounds = [
            (
                seconds(lambda: pd.read_json(summaries, lines=True)),
                seconds(lambda: safekit.load(large).metrics()),
                opening(small),
                opening(large),
            )
            for _ in range(5)
        ]
    pandas, loading, few, many = map(statistics.median, zip(*rounds, strict=True))
    print(f"pandas.read_json {pandas:.2f} s; load and metrics {loading:.2f} s")
    print(f"With no cache: {uncached:.0f} s, or {uncached / episodes * 1e3:.2f} ms an episode")
    print(f"With the cache, against read_json: {loading / pandas:.2f}")
    print(
        f"Workbench: {few * 1e3:.0f} ms on {episodes // 100:,}, {many * 1e3:.0f} ms on {episodes:,}"
    )
    print(f"Workbench, large against small: {many / few:.2f}")


if __name__ == "__main__":
    main()
