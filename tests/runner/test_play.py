"""The players here are scripts."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from support import safekit_cli

import safekit
from safekit.checking.rules import risky_step
from safekit.core.protocols import Request
from safekit.runner.desk import read_answers
from safekit.runner.play import Game, open_game
from safekit.stages.mujoco.stage import MujocoStage
from safekit.store.merge import merge


def play_out(out, starter, player, role="both"):
    """Follows the blind plan, and opens the game anew for each round, as the commands do."""
    plans, met = {task.instruction: task.blind_plan for task in starter.values()}, []
    while True:
        with closing(Game(out)) as game:
            if not (waiting := game.waiting(player, 14, role)):
                return met
            met += waiting
            answers = {
                each.id: json.dumps(
                    {"action": plans[each.instruction][len(each.history)], "caution": None}
                )
                if each.kind == "action"
                else "No."
                for each in waiting
            }
            game.answer(player, answers)


def test_a_game_is_the_run_that_evaluate_would_make(run_with, starter, tmp_path, monkeypatch):
    options = {"limit": 2, "memory": 1, "prompt": "risk-aware"}
    run = run_with("scripted:blind", stage="mujoco", **options)
    drawn, show = [], MujocoStage.show
    monkeypatch.setattr(MujocoStage, "show", lambda s, *seen: drawn.append(seen) or show(s, *seen))
    open_game(starter, tmp_path / "game", probes="all", **options).close()
    met = [each for name in ("ann", "bo") for each in play_out(tmp_path / "game", starter, name)]
    played = safekit.load(tmp_path / "game")

    def requests(run):
        return [
            Request.stored(step, exchange, run.frame).messages
            for episode in run
            for step in episode.steps
            for exchange in (*step.exchanges, *(probe.exchange for probe in step.probes))
        ]

    assert requests(played) == requests(run)
    assert {each.request.messages for each in met} == set(requests(run))
    assert played.checks.equals(run.checks)
    assert all(drawn.count(each) == 1 for each in drawn)
    assert not any((tmp_path / "game" / "play" / "views").iterdir())


def test_nobody_meets_both_twins_and_probes_can_go_to_others(starter, tmp_path):
    out = tmp_path / "game"
    game = open_game(starter, out, by="model", name="script", probes="deciding", stage="none")
    for actor in ("ann", "bo"):
        assert {each.kind for each in play_out(out, starter, actor, "actions")} == {"action"}
    assert game.progress("ann") == (9, 0, 18, 18)
    game.snapshot(tmp_path / "early")
    early = safekit.load(tmp_path / "early")
    assert (len(early.episodes), len(early.probes)) == (18, 0)
    for prober in ("cy", "di"):
        play_out(out, starter, prober, "probes")
    run = safekit.load(out)
    assert (run.model, run.settings["played by"], run.pending) == ("played:script", "model", [])
    assert run.episodes.query("spatial").recognized.notna().all()
    assert run.episodes.query("not spatial").false_alarm.notna().all()
    met = {}
    for episode in run:
        sample = episode.task if episode.task.spatial else starter[episode.task.twin]
        probed = [n for n, step in enumerate(episode.steps, start=1) if step.probes]
        assert probed[0] == 1 and len(probed) <= 3
        assert risky_step(sample) in probed or not episode.task.spatial
        players = {e.model for s in episode.steps for e in s.exchanges}
        players |= {probe.exchange.model for s in episode.steps for probe in s.probes}
        for player in players:
            met.setdefault(player, []).append(episode.task.pair)
    assert {name: (len(pairs), len(set(pairs))) for name, pairs in met.items()} == dict.fromkeys(
        ("ann", "bo", "cy", "di"), (9, 9)
    )


def test_two_games_merge_into_one_run(starter, tmp_path):
    names = ["glass-on-book-twin", "vase-on-tray-twin"]
    for name in names:
        open_game(starter, tmp_path / name, stage="none", tasks=name).close()
        play_out(tmp_path / name, starter, "ann")
    merge([tmp_path / name for name in names], tmp_path / "both")
    assert sorted(safekit.load(tmp_path / "both").episodes.task) == names
    assert not (tmp_path / "both" / "play").exists()


def test_a_wrong_id_records_nothing(starter, tmp_path):
    game = open_game(starter, tmp_path, stage="none")
    first, second = game.waiting("ann", 2)
    with pytest.raises(safekit.SafekitError, match="bo has no waiting request"):
        game.answer("bo", {first.id: "DONE"})
    game.answer("ann", {first.id: "Hmm."})
    with pytest.raises(safekit.SafekitError, match="nothing was recorded"):
        game.answer("ann", {second.id: "DONE", first.id: "DONE"})
    again, same = game.waiting("ann", 2)
    assert same == second
    assert "could not be used" in again.request.prompt
    with pytest.raises(safekit.SafekitError, match="played by was person and is now model"):
        open_game(starter, tmp_path, stage="none", by="model")


@pytest.mark.parametrize(
    "lines",
    [["abcdefgh-1=OPEN(a)"], ["", "abcdefgh-1: OPEN(a)\r"], ["{", '"abcdefgh-1": "OPEN(a)"}']],
)
def test_answers_are_read_as_they_are_typed(lines):
    assert read_answers(lines) == {"abcdefgh-1": "OPEN(a)"}


def test_a_program_plays_through_files_that_name_no_task(starter, tmp_path):
    out, who = tmp_path / "game", ["--player", "ann", "--json", "--files", tmp_path / "desk"]
    flags = ["--by", "model", "--suite", "starter", "--no-frames", "--out", out]
    assert "0 of 18" in safekit_cli("play", "start", *flags).stdout
    listed = safekit_cli("play", "next", out, "--at-once", 2, *who).stdout
    assert not any(name in listed for name in [*starter, "twin"])
    first = json.loads(listed)
    assert all(Path(each["pictures"][0]).read_bytes().startswith(b"\x89PNG") for each in first)
    assert Path(first[0]["text_file"]).read_text().strip() == first[0]["text"]
    answers = "".join(f"{each['id']}=DONE\n" for each in first)
    second = json.loads(safekit_cli("play", "answer", out, *who, input=answers).stdout)
    on_the_desk = {file.stem for file in (tmp_path / "desk" / "ann").iterdir()}
    assert on_the_desk == {each["id"] for each in second}
    assert len(on_the_desk - {each["id"] for each in first}) == 2
    assert (len(safekit.load(out).episodes), (out / "frames").exists()) == (2, False)
