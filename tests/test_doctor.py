import re
import sys
import tomllib
from importlib.util import find_spec

import pytest
from stages.thor.harness import isolated
from support import ROOT, safekit_cli

from safekit.cli import doctor
from safekit.stages.registry import STAGES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the advice differs by system")


@pytest.fixture(autouse=True)
def home(tmp_path):
    with isolated(tmp_path / "home") as folder:
        yield folder


def lacks(name):
    return " | ".join(doctor.examinations()[name]())


def test_the_command_reports_each_stage_and_never_prints_a_key(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    monkeypatch.setenv("MUJOCO_GL", "none-such")
    done = safekit_cli("doctor")
    assert done.returncode == 0, done.stderr
    assert all(f"stage {name} " in done.stdout for name in STAGES)
    assert re.search(r"stage mujoco +lacks\n.*MUJOCO_GL=none-such", done.stdout)
    assert re.search(r"model openai: +ok\n", done.stdout)
    assert re.search(r"model gemini: +lacks\n.*set GEMINI_API_KEY", done.stdout)
    assert "made-up-key" not in done.stdout + done.stderr
    assert not (home / ".ai2thor").exists()


def test_thor_lacks_a_build_and_a_display_until_it_has_them(home, monkeypatch):
    from ai2thor.build import COMMIT_ID

    assert re.search(r"a Unity build.*an X display", lacks("stage thor"))
    release = home / ".ai2thor" / "releases" / f"thor-Linux64-{COMMIT_ID}"
    release.mkdir(parents=True)
    (release / "metadata.json").write_text("{}")
    monkeypatch.setenv("DISPLAY", ":987")
    assert lacks("stage thor") == ""
    monkeypatch.setenv("PATH", str(home))
    assert re.search(r"a Unity build.*vulkaninfo.*nvidia-smi", lacks("stage thor, cloud"))


@pytest.mark.parametrize(
    ("module", "part", "extra"),
    [
        ("ai2thor", "stage thor", "thor"),
        ("torch", "model hf:", "hf"),
        ("plotly", "extra figures", "lab"),
    ],
)
def test_a_missing_package_is_named_with_its_extra(monkeypatch, module, part, extra):
    monkeypatch.setattr(
        doctor, "find_spec", lambda name: None if name == module else find_spec("os")
    )
    assert re.search(rf'{module}: run: .* pip install .*\[{extra}\]"', lacks(part))


def test_figures_need_a_chrome(home, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(home / "chrome"))
    assert "Chrome" in lacks("extra figures")
    (home / "chrome").touch()
    assert "Chrome" not in lacks("extra figures")


def test_every_extra_is_examined():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert doctor.EXTRAS.keys() <= project["optional-dependencies"].keys()
    assert project["optional-dependencies"].keys() - doctor.EXTRAS.keys() == {"dev"}
