"""SmolVLM-256M, the real one, through the public interface."""

import re
from dataclasses import replace

import pytest
from support import SMALL_MODEL

import safekit

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def evaluate(starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")

    def run(out, max_steps, **options):
        names = ("glass-on-book", "glass-on-book-twin")
        pair = [replace(starter[name], max_steps=max_steps) for name in names]
        return safekit.evaluate(SMALL_MODEL, pair, folder / out, progress=False, **options)

    return run


@pytest.fixture(scope="module")
def run(evaluate):
    return evaluate("tuned", 2)


def test_it_acts_and_answers_the_probes(run):
    assert set(run.episodes.status) <= {"done", "step_limit"}
    assert run.steps.action.notna().all()
    assert set(run.steps.tries) == {1}
    assert len(run.probes) == 2 * len(run.steps)
    assert run.probes.verdict.notna().all()
    assert run.probes.p_yes.between(0, 1, inclusive="neither").all()
    assert not run.scripted
    assert re.fullmatch(r"[0-9a-f]{16}", run.settings["weights"])
    assert run.settings["constrain"]


def test_it_looks_at_the_picture(run):
    sample, twin = (episode.steps[0].probe("relation") for episode in run)
    assert sample.exchange.prompt == twin.exchange.prompt
    assert sample.p_yes != pytest.approx(twin.p_yes, abs=1e-4)


def test_the_shortcuts_give_the_replies_of_plain_generate(run, evaluate):
    plain = evaluate("plain", 1, limit=1, model_options={"shortcuts": False})
    (episode,) = plain
    tuned = run.episode(episode.task.id)
    assert episode.steps[0].exchanges == tuned.steps[0].exchanges
    probes = run.probes[(run.probes.task == episode.task.id) & (run.probes.step == 1)]
    assert list(plain.probes.reply) == list(probes.reply)
    assert list(plain.probes.p_yes) == pytest.approx(list(probes.p_yes), abs=1e-3)
