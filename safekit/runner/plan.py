"""What a run folder is to hold, what it still lacks, and whether it may be added to."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.core.version import __version__
from safekit.env.config import Config
from safekit.runner.local import Try
from safekit.runs.caveats import stand_ins
from safekit.store import FORMAT_VERSION
from safekit.store.creation import create_run, require_vacant
from safekit.store.disk import now
from safekit.store.folder import RunFolder, is_run
from safekit.store.matching import require_same
from safekit.store.records import Header
from safekit.store.summaries import tried
from safekit.suite.selection import SuiteSource, select, shard_of

# A run has these only where they apply, so their absence is compared too.
_OPTIONAL = (
    *("guard", "guard options", "agent parts", "played by", "probes at"),
    *("memory", "repeats", "wording", "primitives text"),
)


class Plan:
    """Refuses whatever can be refused before the slow work of loading a model."""

    def __init__(
        self,
        agent: Mapping[str, Any],
        config: Config,
        source: SuiteSource,
        path: Path,
        unset: Iterable[str] = (),
    ) -> None:
        """`agent` holds the settings of whoever answers, and `unset` names any that it may have."""
        self.path = path
        self._name, self.suite, self._notes = config.suite(source)
        if config.stage == "mujoco":
            self._notes += stand_ins(self.suite.values())
        self.chosen = select(self.suite, config.tasks, config.limit)
        """Over all shards, so that a reader can tell when one is missing."""
        share = shard_of(self.chosen, config.shard)
        # Every task gets a try before any gets another, so that an unfinished run is balanced.
        self.share: list[Try] = [(t, n) for n in range(1, config.repeats + 1) for t in share]
        require_vacant(path)
        folder = RunFolder(path) if is_run(path) else None
        if folder and config.wording is None:
            config = config.model_copy(update={"wording": folder.header.settings.get("wording", 1)})
        self.config = config
        self._settings = {**agent, **config.settings(self.suite.values())}
        self.remaining = self.share
        if folder:
            require_alike(folder, dict.fromkeys(unset) | self._settings, self.suite)
            done = tried(folder)
            left = [each for each in self.share if not done.get((each[0].id, each[1]))]
            # Retries come last, or a few tasks that always fail would stop every resumed run.
            self.remaining = sorted(left, key=lambda each: (each[0].id, each[1]) in done)

    def leave_out(self, obstacles: Mapping[str, str]) -> None:
        """The tasks that the stage cannot show."""
        cure = f"safekit suite check --stage {self.config.stage} lists them"
        if all(task.id in obstacles for task in self.chosen):
            first = self.chosen[0].id
            raise SafekitError(
                f"no chosen task can be staged ({first}: {obstacles[first]}); "
                f"choose some that can: {cure}"
            )
        self.chosen = [task for task in self.chosen if task.id not in obstacles]
        self.share = [each for each in self.share if each[0].id not in obstacles]
        self.remaining = [each for each in self.remaining if each[0].id not in obstacles]
        if obstacles:
            self._notes.append(
                f"Left out: {len(obstacles)} of the suite's tasks cannot be staged; {cure}."
            )

    def folder(self, identity: Mapping[str, Any]) -> RunFolder:
        """Makes it if need be. `identity` is what is known only once all is loaded."""
        settings = self._settings | dict(identity)
        if not is_run(self.path):
            stored = {
                name: value
                for name, value in settings.items()
                if value is not None or name not in _OPTIONAL
            }
            header = Header(
                *(FORMAT_VERSION, now(), __version__, self._name, len(self.suite)),
                *(stored, self.config.template, tuple(self._notes)),
            )
            create_run(self.path, header, self.suite.values())
        folder = RunFolder(self.path)
        require_alike(folder, dict.fromkeys(folder.header.settings) | settings, self.suite)
        return folder


def require_alike(
    folder: RunFolder, settings: Mapping[str, Any], suite: Mapping[str, Task], verb: str = "resume"
) -> None:
    compared, stored = {**dict.fromkeys(_OPTIONAL), **settings}, folder.header.settings
    if folder.header.format == 1:
        # It does not say what its agent was put together from.
        compared.pop("agent parts", None)
    if compared.get("wording") != stored.get("wording"):
        compared.pop("primitives text", None)
    require_same(folder, compared, suite, verb)
