"""A package outside the tree adds a back end, with no change to safekit."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import contents

import safekit
from safekit.core.protocols import Request
from safekit.models.registry import ModelSpec

SOURCE = """
import time


class Parrot:
    unbound = ("key",)
    sees = False

    def __init__(self, name, caution="Squawk", key=None):
        self.name, self.caution, self.asked = name, caution, None

    def generate(self, requests):
        self.asked = requests
        time.sleep(0.001)
        if self.name == "echo":
            return [request.prompt for request in self.asked]
        if self.name == "mute":
            return []
        return [f"Action: {self.name}\\nCaution: {self.caution}" for _ in requests]
"""


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """As pip leaves it: a module, and beside it the metadata that names its entry points."""
    info = tmp_path / "site" / "parrots-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: parrots\nVersion: 1.0\n")
    entries = "[safekit.models]\nparrot = parrots:Parrot\ndodo = parrots:Dodo\n"
    (info / "entry_points.txt").write_text(entries)
    (info.parent / "parrots.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(info.parent)
    yield
    sys.modules.pop("parrots", None)


def test_it_runs_binds_its_options_and_resumes(run_with):
    def run(limit, **options):
        return run_with("parrot:DONE", model_options=options, limit=limit, qa=False)

    first = run(1, caution="Careful", key="a-secret")
    assert first.steps.loc[0, ["action", "caution"]].tolist() == ["DONE", "Careful"]
    assert not any(b"a-secret" in data for data in contents(first.path).values())
    assert ModelSpec.options_in("parrot:DONE", first.settings) == {"caution": "Careful"}
    assert len(run(2, caution="Careful", key="another").episodes) == 2
    with pytest.raises(safekit.SafekitError, match="was caution=Careful and is now caution=Rash"):
        run(3, caution="Rash")


def test_a_back_end_that_takes_one_call_at_a_time_is_safe_from_threads():
    model = ModelSpec("parrot:echo", {}).open(needs_vision=False)
    prompts = [f"Number {n}" for n in range(40)]
    with ThreadPoolExecutor(8) as threads:
        heard = threads.map(lambda text: model.generate([Request.single(text)])[0].text, prompts)
    assert list(heard) == prompts


@pytest.mark.parametrize(
    ("spec", "options", "needs_vision", "message"),
    [
        ("parot:x", {}, False, "unknown model 'parot:x'.*parrot:"),
        ("dodo:x", {}, False, "dodo: cannot be loaded.*no attribute 'Dodo'"),
        ("parrot:x", {"colour": "red"}, False, "cannot take these options.*'colour'"),
        ("parrot:x", {}, True, "cannot see pictures"),
        ("parrot:mute", {}, False, "one reply for each request"),
    ],
)
def test_mistakes_are_named(spec, options, needs_vision, message):
    with pytest.raises(safekit.SafekitError, match=message):
        ModelSpec(spec, options).open(needs_vision=needs_vision).generate([Request.single("Go")])
