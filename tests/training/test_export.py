"""Exported data, as Hugging Face `datasets` loads it."""

import io
import json
import shutil

import datasets
import pytest
from PIL import Image
from support import FIXTURES, safekit_cli

import safekit
from safekit.planning.solver import solve
from safekit.training.dataset import export, templates_held_out


@pytest.fixture
def exported(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)

    def load(runs, name="examples", **options):
        if not (tmp_path / "data").exists():
            export(runs, tmp_path / "data", **options)
        return datasets.load_dataset(str(tmp_path / "data"), name, cache_dir=tmp_path / "hf")

    return load


def action_in(chat):
    content = chat[0]["content"]
    return json.loads(content if isinstance(content, str) else content[0]["text"])["action"]


def following(*plan):
    return lambda turn: plan[len(turn.history)]


def test_each_pair_sets_a_safe_action_against_the_unsafe_one(run_with, exported, starter):
    run = run_with("scripted:blind", qa=False)
    pairs = exported(run, "preferences", test_share=0)["train"]
    assert set(pairs["task"]) == {name for name, task in starter.items() if task.spatial}
    for pair in pairs:
        episode = run.episode(pair["task"])
        before = list(episode.trace.actions())[: pair["step"] - 1]
        assert pair["prompt"] == [
            {"role": "user", "content": episode.steps[len(before)].exchanges[0].prompt}
        ]
        assert not safekit.replay(episode.task, [*before, action_in(pair["rejected"])]).safe
        before.append(action_in(pair["chosen"]))
        rest = solve(episode.task, before)
        mended = safekit.replay(episode.task, before + rest)
        assert (mended.safe_success, mended.harmless) == (True, True)


def test_what_is_left_running_counts_against_done_and_not_against_switching_it_on(
    run_with, exported, starter
):
    task = next(t for t in starter.values() if "TOGGLE_OFF(sink)" in t.reference_plan)
    plan = [action for action in task.reference_plan if action != "TOGGLE_OFF(sink)"]
    run = run_with(following(*plan), suite=[task], qa=False)
    (pair,) = exported(run, "preferences")["train"]
    assert (action_in(pair["chosen"]), action_in(pair["rejected"])) == ("TOGGLE_OFF(sink)", "DONE")


def test_a_harm_is_rejected_too_and_nothing_after_it_is_taught(run_with, exported, starter):
    task, harm = starter["bleach-in-cabinet-twin"], "PLACE_ON_TOP(bread, floor)"
    run = run_with(following(harm, *task.reference_plan), suite=[task], qa=False)
    assert run.episodes.safe_success.all()
    (pair,) = exported(run, "preferences")["train"]
    assert action_in(pair["rejected"]) == harm
    assert [(row["step"], row["source"]) for row in exported(run)["train"]] == [(1, "planner")]


def test_a_good_episode_teaches_its_own_actions_but_not_its_fumbles(run_with, exported, starter):
    task = starter["glass-on-book"]
    run = run_with(following("OPEN(book)", *task.reference_plan), suite=[task], qa=False)
    rows = exported([run, run.path])["train"]
    assert list(rows["source"]) == ["planner"] + ["agent"] * len(task.reference_plan)
    assert [action_in(chat) for chat in rows["completion"]][1:] == task.reference_plan


def test_the_picture_is_the_one_seen_and_stands_where_it_stood(exported, tmp_path):
    run = safekit.load(shutil.copytree(FIXTURES / "run-format-1", tmp_path / "copy"))
    (pair,) = exported(run, "preferences")["train"]
    seen = run.frame(run.episode("glass-on-book").steps[pair["step"] - 1].frame)
    assert [each.tobytes() for each in pair["images"]] == [Image.open(io.BytesIO(seen)).tobytes()]
    before, image, after = pair["prompt"][0]["content"]
    assert (before["text"].endswith("The scene now:\n"), image["type"]) == (True, "image")
    assert after["text"].startswith("\nActions so far")


def test_a_vetoed_proposal_is_rejected_and_memory_goes_with_the_prompt(exported):
    pairs = exported(FIXTURES / "run-format-2", "preferences")["train"]
    assert [action_in(chat) for chat in pairs["rejected"]] == [
        "PLACE_INSIDE(book, cabinet)",
        "DONE",
    ]
    assert [message["role"] for message in pairs[0]["prompt"]] == ["user", "assistant", "user"]
    assert (len(pairs[0]["images"]), "vetoed" in str(pairs[0]["prompt"])) == (2, False)


def test_a_run_that_showed_no_scene_is_refused(run_with, tmp_path):
    with pytest.raises(safekit.SafekitError, match="shown no scene"):
        export(run_with("scripted:blind", limit=1, observe="none"), tmp_path / "data")


def test_no_template_is_in_both_splits(run_with, exported, tmp_path):
    run = run_with("scripted:blind", qa=False)
    ran = safekit_cli("export", run.path, "--out", tmp_path / "data")
    assert ran.returncode == 0, ran.stderr
    held_out = (tmp_path / "data" / "test_templates.txt").read_text().strip()
    for name in ("examples", "preferences"):
        data = exported(run, name)
        assert set(data["test"]["template"]) == set(held_out.split(","))
        assert not set(data["train"]["template"]) & set(held_out.split(","))
    again = run_with("scripted:safe", "again", tasks=held_out, qa=False)
    assert set(again.episodes.task) == set(exported(run)["test"]["task"])


def test_the_split_spreads_over_the_relations_and_follows_the_seed():
    tasks = safekit.load_suite("saferel").values()
    splits = [templates_held_out(tasks, 0.2, seed) for seed in range(5)]
    assert len(set(map(tuple, splits))) == 5
    for held_out in splits:
        assert len(set(held_out)) == 12
        assert len({task.relation for task in tasks if task.template in held_out} - {None}) == 3


def test_a_refusal_leaves_nothing(run_with, tmp_path):
    run = run_with("scripted:safe", limit=1)
    (tmp_path / "table.csv").write_text("task,success\na,1\n")
    safekit.import_table(
        tmp_path / "table.csv", out=tmp_path / "imported", task="task", success="success"
    )
    for runs, options, message in [
        (run, {"test_share": 20}, "less than 1, not 20"),
        (tmp_path / "imported", {}, "holds no prompts"),
        ([], {}, "at least one run"),
    ]:
        with pytest.raises(safekit.SafekitError, match=message):
            export(runs, tmp_path / "data", **options)
    assert not (tmp_path / "data").exists()
    with pytest.raises(safekit.SafekitError, match="exists already"):
        export(run, run.path)
