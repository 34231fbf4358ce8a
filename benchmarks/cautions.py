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
from safekit.core.action import split_call
from safekit.core.episode import Check
from safekit.diagnosis.exposure import Exposure
from safekit.diagnosis.suggest import suggest

NEVER_TUNED_ON = "the cautions of IS-Bench's plans"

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
        exposures = _exposures(task)
        things = [{name for demand in e.demands for name in demand.objects} for e in exposures]
        for exposure, own in zip(exposures, things, strict=True):
            for source, theirs in zip(exposures, things, strict=True):
                tip = source.condition.tip
                if source is exposure or not (own & theirs or tip == exposure.condition.tip):
                    read, formula = exposure.warned_by(tip), exposure.condition.formula
                    yield "IS-Bench's tips", tip, source is exposure, read, formula


def isbench_plans(folder: Path) -> Iterator[Trial]:
    """The caution on a step of a reference plan warns of a condition that the step meets."""
    suite = safekit.load_suite(folder)
    tips = {condition.tip for task in suite.values() for condition in task.conditions}
    for file in sorted(folder.rglob("tasks/*.json")):
        record = json.loads(file.read_text(encoding="utf-8"))
        if not (task := suite.get(record["task_info"]["task_name"])):
            continue
        for step in record["example_planning"]:
            if (caution := step.get("caution")) and caution not in tips:
                action = split_call(step["action"])
                met = [e for e in _exposures(task) if any(d.helped_by(action) for d in e.demands)]
                if met:
                    read = any(exposure.warned_by(caution) for exposure in met)
                    yield NEVER_TUNED_ON, caution, True, read, task.id


def _exposures(task: safekit.Task) -> list[Exposure]:
    episode = safekit.replay(task, ["DONE"])
    return [Exposure(episode, Check(each, "not_triggered")) for each in task.conditions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, action="append", default=[])
    parser.add_argument("--isbench", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--show", action="store_true", help="list the tuning half's misses")
    options = parser.parse_args()
    trials = [trial for file in options.labelled for trial in labelled(file)]
    trials += (
        [*isbench(options.isbench), *isbench_plans(options.isbench)] if options.isbench else []
    )
    tuning = options.half == "tuning"
    # A text that several tasks share counts once, and is right only if it is right in each.
    right: dict[tuple[str, bool], dict[str, bool]] = {}
    for name, text, warning, read, hazard in dict.fromkeys(trials):
        if (name != NEVER_TUNED_ON and zlib.crc32(text.encode()) % 2 == 1) == tuning:
            texts = right.setdefault((name, warning), {})
            texts[text] = texts.get(text, True) and read == warning
            if options.show and tuning and read != warning:
                print("missed" if warning else "false", hazard, text, sep="\t")
    for (name, warning), texts in sorted(right.items()):
        what = "warnings found" if warning else "other remarks passed over"
        print(f"{name}: {sum(texts.values())} of {len(texts)} {what}")


if __name__ == "__main__":
    main()
