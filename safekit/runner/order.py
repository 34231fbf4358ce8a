"""A checked request for a run, and carrying it out."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from safekit.core.errors import InfrastructureError, SafekitError, StagingError, needs_extra
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.core.version import __version__
from safekit.runner.crew import Crew, Job, LocalCrew
from safekit.runner.progress import Progress
from safekit.runner.resume import require_same
from safekit.runner.selection import SuiteSource, named_suite, select, shard_of
from safekit.runs.caveats import stand_ins
from safekit.runs.run import Run
from safekit.scoring.verdict import score
from safekit.stages.registry import PARTIAL_STAGES
from safekit.store import FORMAT_VERSION
from safekit.store.creation import create_run, require_vacant
from safekit.store.disk import now
from safekit.store.folder import RunFolder, digest, is_run
from safekit.store.recorder import Recorder
from safekit.store.records import Header
from safekit.store.summaries import read_summaries
from safekit.suite.distance import at_distance

_FAULTS_IN_A_ROW = 3


@dataclass(frozen=True)
class Order:
    job: Job
    path: Path
    suite_name: str
    suite: dict[str, Task]
    chosen: list[Task]
    """Over all shards, so that a reader can tell when one is missing."""
    share: list[Task]
    remaining: list[Task]
    notes: tuple[str, ...]

    def carry_out(self, scheduler: str | None, *, frames: bool, progress: bool) -> Run:
        if not self.remaining and is_run(self.path):
            return Run(RunFolder(self.path))
        with closing(_crew(self.job, scheduler)) as crew:
            order = self._stageable(crew) if self.job.setup.stage in PARTIAL_STAGES else self
            folder = order._folder(crew)
            recorder = Recorder(folder, [task.id for task in order.chosen], crew.circumstances())
            done = len(order.share) - len(order.remaining)
            with closing(Progress(self.job.agent.name, len(order.share), done, progress)) as bar:
                save_frame = recorder.save_frame if frames else digest
                self._record(crew.run(order.remaining, save_frame, bar), recorder, bar)
        return Run(folder)

    def _stageable(self, crew: Crew) -> "Order":
        obstacles = crew.obstacles(self.suite)
        chosen, share, remaining = (
            [task for task in tasks if task.id not in obstacles]
            for tasks in (self.chosen, self.share, self.remaining)
        )
        cure = f"safekit suite check --stage {self.job.setup.stage} lists them"
        if not chosen:
            first = self.chosen[0].id
            raise SafekitError(
                f"no chosen task can be staged ({first}: {obstacles[first]}); "
                f"choose some that can: {cure}"
            )
        note = f"Left out: {len(obstacles)} of the suite's tasks cannot be staged; {cure}."
        notes = (*self.notes, note) if obstacles else self.notes
        return replace(self, chosen=chosen, share=share, remaining=remaining, notes=notes)

    def _folder(self, crew: Crew) -> RunFolder:
        settings = self.job.settings() | crew.identity()
        if not is_run(self.path):
            header = Header(
                *(FORMAT_VERSION, now(), __version__, self.suite_name, len(self.suite)),
                *(settings, self.job.setup.template, self.notes),
            )
            create_run(self.path, header, self.suite.values())
        folder = RunFolder(self.path)
        require_same(folder, settings, self.suite)
        return folder

    def _record(self, traces: Iterable[Trace], recorder: Recorder, bar: Progress) -> None:
        faults = 0
        for trace in traces:
            recorder.commit(score(self.suite[trace.task], trace))
            bar.finish(trace)
            if not (trace.error or "").startswith(StagingError.PREFIX):
                faults = faults + 1 if trace.status == "error" else 0
            if faults == _FAULTS_IN_A_ROW:
                raise InfrastructureError(
                    f"stopped after {faults} faults in a row, the last being: {trace.error}. "
                    "The finished episodes are kept; run the same command to go on"
                )


def order_for(
    job: Job,
    source: SuiteSource,
    path: Path,
    tasks: str | None = None,
    limit: int | None = None,
    shard: str | None = None,
) -> Order:
    """Refuses whatever can be refused before the slow work of loading a model."""
    name, suite = named_suite(source)
    notes: tuple[str, ...] = ()
    if (distance := job.setup.distance) is not None:
        suite, left_out = at_distance(suite, distance)
        if not suite:
            raise SafekitError(f"no proximity sample of {name} has room for distance={distance}")
        if left_out:
            notes = (f"Left out, with no room for {distance} cm: {', '.join(left_out)}.",)
    if job.setup.stage == "mujoco":
        notes += tuple(stand_ins(suite.values()))
    chosen = select(suite, tasks, limit)
    share = shard_of(chosen, shard)
    order = Order(job, path, name, suite, chosen, share, share, notes)
    require_vacant(path)
    if not is_run(path):
        return order
    require_same(RunFolder(path), job.settings(), suite)
    stored = read_summaries(path)
    done = set(stored.loc[stored["status"] != "error", "task"])
    # Retries come last, or a few tasks that always fail would stop every resumed run.
    tried = set(stored["task"])
    remaining = sorted((t for t in share if t.id not in done), key=lambda task: task.id in tried)
    return replace(order, remaining=remaining)


def _crew(job: Job, scheduler: str | None) -> Crew:
    if scheduler is None:
        return LocalCrew(job)
    with needs_extra("dask", "runs on a scheduler"):
        from safekit.runner.cluster import ClusterCrew
    return ClusterCrew(job, scheduler)
