import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from support import skip_unless_ci

import safekit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# What is worked out from the shipped runs is cached; keep that out of the user's own cache.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
os.environ["XDG_CACHE_HOME"] = str(Path(tempfile.gettempdir()) / "safekit-tests-cache")
# Otherwise `datasets` reports each load to its makers.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"


@pytest.fixture(scope="session")
def starter():
    return safekit.load_suite("starter")


@pytest.fixture
def run_with(tmp_path, starter):
    """Runs an agent on the starter suite, with no frames unless a stage is named."""

    def run(model, out="run", suite=None, stage="none", **options):
        tasks = starter if suite is None else suite
        return safekit.evaluate(model, tasks, tmp_path / out, stage, progress=False, **options)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    path = next(found, None) or skip_unless_ci("Chromium is not on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=quiet)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, or asks for anything beyond this machine."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    problems = []

    def route(request):
        if request.request.url.startswith(("file:", "http://127.0.0.1:")):
            return request.continue_()
        problems.append(f"requested {request.request.url}")
        return request.abort()

    tab = browser.new_page(viewport={"width": 1400, "height": 1100})
    tab.route("**/*", route)
    tab.on("pageerror", lambda error: problems.append(str(error)))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture(scope="session")
def saferel():
    return safekit.load_suite("saferel")
