from contextlib import ExitStack, closing

import pytest
from chat_server import serving

from safekit.models.chat import model
from safekit.models.chat.profiles import PROFILES
from safekit.models.registry import ModelSpec


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(model, "FIRST_PAUSE", 0.01)
    for profile in PROFILES.values():
        monkeypatch.delenv(profile.key_variable, raising=False)
    with serving() as running:
        yield running


@pytest.fixture
def chat(run_with, server):
    """Runs the first task, with no probes, against the mock server."""

    def run(model="openai:m", options=None, **rest):
        options = {"base_url": server.url, "retries": 2} | (options or {})
        return run_with(model, model_options=options, **{"limit": 1, "qa": False} | rest)

    return run


@pytest.fixture
def served(server):
    """Opens a model on the mock server, to be asked directly."""
    with ExitStack() as stack:

        def opened(backend="openai", **options):
            spec = ModelSpec(f"{backend}:m", {"base_url": server.url, "retries": 1} | options)
            return stack.enter_context(closing(spec.open(needs_vision=False)))

        yield opened


@pytest.fixture(scope="session")
def tiny_folders(tmp_path_factory):
    return tmp_path_factory.mktemp("tiny")


@pytest.fixture
def tiny(tiny_folders):
    """The folder of a random-weight model of the named architecture."""
    import tiny_models

    def folder(name):
        if not (tiny_folders / name).exists():
            tiny_models.save(name, tiny_folders / name)
        return tiny_folders / name

    return folder
