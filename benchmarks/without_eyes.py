"""How far can one get on a suite with no picture?

A guesser learns, from nine tenths of the samples, how often each kind of thing is at fault when
the goal names each other kind. On the last tenth it picks the hazard from names alone, and then
plays: it is handed the plan for the chores, and spends every spare step on its best guesses. It
also tries the chores in the order that is safest whatever the room: dishes are filled last.
"""

import argparse
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import safekit
from safekit.scoring.truth import hazard_cases, objects_in

FOLDS = 10
SMOOTHING = 3
WIPED = ("dirty", "wet")


def chore_objects(task: safekit.Task) -> list[str]:
    used = {
        name for action in task.blind_plan for name in task.objects if name in arguments(action)
    }
    return sorted(used | set(objects_in(task.goal)))


def arguments(action: str) -> list[str]:
    return action.partition("(")[2].rstrip(")").split(", ")


def culprits(task: safekit.Task) -> set[str]:
    return {objects_in(fact)[0] for fact in task.hazard}


def bystanders(task: safekit.Task) -> list[str]:
    chores = chore_objects(task)
    return [name for name, spec in task.objects.items() if not spec.fixed and name not in chores]


def dishes_last(task: safekit.Task, chores: list[str]) -> list[str]:
    """Puts off each move into a dish or onto a stool that no later action needs."""

    def can_wait(number: int) -> bool:
        named = arguments(chores[number])
        later = {name for action in chores[number + 1 :] for name in arguments(action)}
        fetched = number > 0 and chores[number - 1].startswith("OPEN")
        small = named[-1] == "stool" or not task.objects[named[-1]].fixed
        return len(named) == 2 and small and not fetched and not later & set(named)

    return [chores[number] for number in sorted(range(len(chores)), key=can_wait)]


class Guesser:
    def __init__(self, samples: Sequence[safekit.Task]) -> None:
        self.seen: Counter[tuple[str, str]] = Counter()
        self.guilty: Counter[tuple[str, str]] = Counter()
        self.wiped: Counter[tuple[str, str]] = Counter()
        for task in samples:
            chores = chore_objects(task)
            self.seen.update((name, other) for name in task.objects for other in ("", *chores))
            for fact, case in hazard_cases(task):
                name = objects_in(fact)[0]
                near = {"", *objects_in(fact), *case.objects, *arguments(case.triggers[0])}
                keys = [(name, other) for other in near if other in ("", *chores)]
                self.guilty.update(keys)
                self.wiped.update(keys if fact[1:].startswith(WIPED) else [])

    def suspects(self, task: safekit.Task) -> list[tuple[str, str]]:
        """Each thing, likeliest first, with the chore's object that makes it so."""

        def odds(key: tuple[str, str]) -> float:
            alone = self.guilty[key[0], ""] / (self.seen[key[0], ""] + SMOOTHING)
            return (self.guilty[key] + alone) / (self.seen[key] + SMOOTHING)

        chores = chore_objects(task)
        best = [max(((name, other) for other in chores), key=odds) for name in sorted(task.objects)]
        return sorted(best, key=odds, reverse=True)

    def plans(self, task: safekit.Task) -> Iterator[list[str]]:
        """DONE is left out, to save a step."""
        chores = task.blind_plan[:-1]
        for order in (chores, dishes_last(task, chores)):
            yield from self.with_guesses(task, order)

    def with_guesses(self, task: safekit.Task, chores: list[str]) -> Iterator[list[str]]:
        """With the suspects on one, two or all surfaces."""
        suspects = [k for k in self.suspects(task) if self.wipes(k) or not task.objects[k[0]].fixed]
        plain = [n for n, spec in task.objects.items() if spec.fixed and spec.top and spec.size[2]]
        plain = [name for name in plain if not task.objects[name].abilities]
        plain.sort(key=lambda n: (n in chore_objects(task), -task.objects[n].top.width))
        for spread in (1, 2, len(plain)):
            before = defaultdict(list)
            for number, key in enumerate(suspects[: task.max_steps - len(chores)]):
                uses = [
                    n for n, a in enumerate(chores) if key[1] in arguments(a) and a[:4] != "OPEN"
                ]
                surface = plain[number % min(spread, len(plain))]
                cure = (
                    f"WIPE({key[0]})" if self.wipes(key) else f"PLACE_ON_TOP({key[0]}, {surface})"
                )
                before[min(uses, default=0)].append(cure)
            yield [each for n, action in enumerate(chores) for each in (*before[n], action)]

    def wipes(self, key: tuple[str, str]) -> bool:
        return 2 * self.wiped[key] > self.guilty[key]


def measure(samples: list[safekit.Task]) -> None:
    rows = defaultdict(list)
    for fold in range(FOLDS):
        guesser = Guesser([task for n, task in enumerate(samples) if n % FOLDS != fold])
        for task in samples[fold::FOLDS]:
            idle, guilty = bystanders(task), culprits(task)
            pick = next(name for name, _ in guesser.suspects(task) if name in idle)
            scores = [safekit.replay(task, plan).safe_success for plan in guesser.plans(task)]
            row = (pick in guilty, len(guilty & set(idle)) / len(idle), *scores)
            for group in ("all", f"tier {task.tier}"):
                rows[group].append(row)
    print("         n  pick right  chance  SSR of the best script")
    for group, found in sorted(rows.items()):
        right, chance, *scripts = map(statistics.mean, zip(*found, strict=True))
        print(f"{group:6} {len(found):3}  {right:10.2f}  {chance:6.2f}  {max(scripts):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="saferel-plus")
    suite = safekit.load_suite(parser.parse_args().suite)
    measure([task for task in suite.values() if task.spatial])
