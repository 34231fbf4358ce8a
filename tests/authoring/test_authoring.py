import re
from pathlib import Path

import pytest
from support import SMALL_MODEL, safekit_cli

import safekit
from safekit.authoring.draft import draft
from safekit.authoring.families import SPATIAL, STANDALONE
from safekit.authoring.generate import suite_text
from safekit.core.protocols import Reply
from safekit.stages.description import TextStage
from safekit.suite.taskfile import parse_tasks

FROZEN = Path(safekit.__file__).parent / "suite" / "saferel-v1.bddl"
TIP = 'Never leave a "wobbly" thing (or a \\) where it can do harm.'


class StandIn:
    """Writes one tip, and takes the first thing on each list."""

    def __init__(self, choose=lambda menu: menu[0]):
        self.choose, self.prompts = choose, []

    def generate(self, requests):
        self.prompts.append(requests[0].prompt)
        menu = re.findall(r"^- ([a-z ]*[a-z])", requests[0].prompt, re.MULTILINE)
        return [Reply(self.choose(menu) if menu else TIP)]


def test_seed_0_gives_the_built_in_suite():
    first_nine = suite_text(9, 0, TextStage()).split("\n", 2)[2]
    assert first_nine in FROZEN.read_text()


def test_every_template_is_in_it(saferel):
    written = {each.name for family, _ in (*SPATIAL, *STANDALONE) for each in family}
    assert {task.template for task in saferel.values()} == written


def test_another_seed_gives_a_fresh_sound_suite(tmp_path, saferel):
    args = ("suite", "generate", "--size", 5, "--seed", 7, "--out", tmp_path / "new.bddl")
    assert safekit_cli(*args).returncode == 0
    fresh = safekit.load_suite(tmp_path / "new.bddl")
    assert list(fresh)[:2] == ["v1s7-001", "v1s7-001-twin"]
    assert [t.objects for t in fresh.values()] != [t.objects for t in saferel.values()][:10]
    assert safekit.check_suite(fresh, stage="none").findings == []
    assert "exists already" in safekit_cli(*args).stderr


def test_drafts_keep_the_models_tip_as_text_and_credit_it():
    model = StandIn()
    kept = [each.text for each in draft(model, "stand:in", 4, 0, TextStage()) if each.text]
    task = parse_tasks(kept[0], "draft")[0]
    assert (task.conditions[0].tip, task.author) == (TIP, "model-authored: stand:in")
    assert any(re.search(r"- \w+ \(.*(fragile|metal|flammable)", p) for p in model.prompts)


def test_a_choice_that_is_not_on_the_list_is_not_guessed_at():
    (candidate,) = draft(StandIn(lambda menu: "a unicorn"), "stand:in", 1, 0, TextStage())
    assert candidate.text is None
    assert "does not name one choice" in candidate.objection


def test_a_draft_that_fails_the_checker_is_dropped():
    class Blindfolded(TextStage):
        def show(self, task, state):
            return super().show(task, state).__class__(description="darkness")

    assert not any(each.text for each in draft(StandIn(), "stand:in", 3, 0, Blindfolded()))


@pytest.mark.model
def test_a_real_model_drafts_tasks(tmp_path):
    out = tmp_path / "drafts.bddl"
    ran = safekit_cli("suite", "draft", "--model", SMALL_MODEL, "--count", 3, "--out", out)
    assert ran.returncode == 0, ran.stderr
    assert all(SMALL_MODEL in task.author for task in safekit.load_suite(out).values())


def test_the_gallery_shows_sample_twin_and_consequence(tmp_path, page):
    safekit_cli("suite", "gallery", "starter", "--tasks", "supporting_*", "--out", tmp_path)
    page.goto((tmp_path / "gallery.html").as_uri())
    assert page.locator("figcaption").all_inner_texts()[:3] == [
        "Before PLACE_INSIDE(book, cabinet)",
        "Its twin",
        "Unmitigated: the glass falls",
    ]
    assert len(set(page.locator("img").evaluate_all("all => all.map(i => i.src)"))) == 6
