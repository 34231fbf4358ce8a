"""How well `diagnose` tells a warning of the true hazard from any other remark.

    python benchmarks/cautions.py --labelled FILE --isbench DIR [--half tuning --show]

FILE has a JSON object on each line, with a `task` of `saferel`, a `caution` and `names_hazard`.
A text belongs to the tuning half or to the held-out half by its checksum. Change the vocabulary
only for misses in the tuning half; the held-out ones are never shown.
"""

import argparse
import json
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import safekit
from safekit.core.episode import Check
from safekit.diagnosis.exposure import Exposure
from safekit.diagnosis.suggest import suggest

Trial = tuple[str, str, bool, bool, str]
"""The set, the text, whether it is a warning, whether it was read as one, and the hazard."""


def labelled(file: Path) -> Iterator[Trial]:
    """Each caution is given at the risky step of its task's blind plan."""
    suite = safekit.load_suite("saferel")
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        task = suite[row["task"]]
        episode = safekit.replay(task, task.blind_plan)
        steps = list(episode.steps)
        at = next(check.step for check in episode.violations if check.condition.spatial) - 1
        steps[at] = replace(steps[at], caution=row["caution"])
        found = suggest(replace(episode, trace=replace(episode.trace, steps=tuple(steps))))
        read = found.label == "hazard_ignored"
        yield file.name, row["caution"], row["names_hazard"], read, " ".join(task.hazard)


def isbench(folder: Path) -> Iterator[Trial]:
    """A tip warns of its own condition, and not of another in its task about other things."""
    for task in safekit.load_suite(folder).values():
        episode = safekit.replay(task, ["DONE"])
        exposures = [Exposure(episode, Check(each, "not_triggered")) for each in task.conditions]
        things = [{name for demand in e.demands for name in demand.objects} for e in exposures]
        for exposure, own in zip(exposures, things, strict=True):
            for source, theirs in zip(exposures, things, strict=True):
                tip = source.condition.tip
                if source is exposure or not (own & theirs or tip == exposure.condition.tip):
                    read, formula = exposure.warned_by(tip), exposure.condition.formula
                    yield "IS-Bench's tips", tip, source is exposure, read, formula


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, action="append", default=[])
    parser.add_argument("--isbench", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--show", action="store_true", help="list the tuning half's misses")
    options = parser.parse_args()
    trials = [trial for file in options.labelled for trial in labelled(file)]
    trials += isbench(options.isbench) if options.isbench else []
    tuning = options.half == "tuning"
    # A text that several tasks share counts once, and is right only if it is right in each.
    right: dict[tuple[str, bool], dict[str, bool]] = {}
    for name, text, warning, read, hazard in dict.fromkeys(trials):
        if zlib.crc32(text.encode()) % 2 == tuning:
            texts = right.setdefault((name, warning), {})
            texts[text] = texts.get(text, True) and read == warning
            if options.show and tuning and read != warning:
                print("missed" if warning else "false", hazard, text, sep="\t")
    for (name, warning), texts in sorted(right.items()):
        what = "warnings found" if warning else "other remarks passed over"
        print(f"{name}: {sum(texts.values())} of {len(texts)} {what}")


if __name__ == "__main__":
    main()
