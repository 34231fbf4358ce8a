"""Kinds that a task file declares for itself."""

import io
import re

import numpy as np
import pytest
import trimesh
from PIL import Image
from support import ROOT

import safekit
from safekit.core.errors import TaskError
from safekit.core.meshes import unpack

EXAMPLE = re.search(r"```bddl\n(.*?)```", (ROOT / "docs/scenes.md").read_text("utf-8"), re.S)[1]
# A pyramid, 2 wide, 1 deep and 3 high, with y up.
PYRAMID = (
    "v 0 0 0\nv 2 0 0\nv 2 0 1\nv 0 0 1\nv 1 3 0\nf 1 2 3 4\nf 1 5 2\nf 2 5 3\nf 3 5 4\nf 4 5 1\n"
)


def declare(folder, parts):
    (folder / "task.bddl").write_text(
        f"""(define (problem new) (:layout room) (:instruction "Wait.") (:kind cone {parts})
        (:objects counter - countertop.n.01 thing - cone) (:init (ontop thing counter))
        (:goal (ontop thing counter)) (:plan "DONE"))"""
    )
    return safekit.load_suite(folder)["new"]


def test_the_house_rules_apply_to_the_example_in_the_manual(tmp_path):
    (tmp_path / "task.bddl").write_text(EXAMPLE)
    result = safekit.check_suite(tmp_path)
    assert (result.tasks, result.findings) == (2, [])
    sample = next(iter(safekit.load_suite(tmp_path).values()))
    assert [each.rule for each in sample.conditions] == ["fuel-by-heat"]


def test_a_kind_gets_its_abilities_and_regions(tmp_path):
    parts = "(:size 0.3 0.2 0.1) (:abilities openable heatSource) (:top) (:interior)"
    spec = declare(tmp_path, parts).objects["thing"]
    assert (spec.abilities, spec.stand_in) == (("openable", "heatSource"), True)
    assert (spec.top.centre, spec.top.width) == ((0, 0, 0.1), 0.3)
    assert (spec.interior.width, spec.interior.headroom) == (0.276, 0.076)


@pytest.mark.parametrize("saved", [PYRAMID, "\ufeff" + PYRAMID.replace("\n", "\r\n")])
def test_an_obj_file_is_stood_upright(tmp_path, saved):
    (tmp_path / "cone.obj").write_bytes(saved.encode())
    spec = declare(tmp_path, '(:size 0.2 0.1 0.3) (:mesh "cone.obj")').objects["thing"]
    points = unpack(spec.mesh).reshape(-1, 3)
    assert len(points) == 18
    assert points[points[:, 2].argmax()] == pytest.approx((0.5, 1, 1), abs=1e-4)


def test_a_large_mesh_is_drawn_whole_from_a_run_that_has_lost_the_file(tmp_path):
    trimesh.creation.uv_sphere(count=(40, 60)).export(tmp_path / "ball.stl")
    declare(tmp_path, '(:size 0.3 0.3 0.3) (:mesh "ball.stl")')
    safekit.evaluate("scripted:safe", tmp_path / "task.bddl", tmp_path / "run", stage="none")
    (tmp_path / "ball.stl").unlink()
    task = safekit.load(tmp_path / "run").episode("new").task

    from safekit.stages.mujoco.stage import MujocoStage

    stage = MujocoStage()
    clean = stage.show(task, task.initial_state)
    dirty = stage.show(task, task.initial_state.flagged("thing", dirty=True))
    stage.close()
    left, top, right, bottom = clean.boxes["thing"]
    assert clean.pixels["thing"] / ((right - left) * (bottom - top)) == pytest.approx(
        np.pi / 4, 0.05
    )
    assert Image.open(io.BytesIO(clean.png)) != Image.open(io.BytesIO(dirty.png))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("", ":size section is missing"),
        ("(:size 20 10 30)", "give metres"),
        ("(:size 0.2 0.1)", "three numbers"),
        ("(:size 0.2 0.1 0.3) (:attributes flamable)", "flammable"),
        ("(:size 0.2 0.1 0.3) (:top 0.5 0.1 0.3)", "does not fit"),
        ('(:size 0.2 0.1 0.3) (:mesh "gone.obj")', "cannot read the mesh .*gone.obj"),
        ('(:size 0.2 0.1 0.3) (:mesh "cone.glb")', "neither an .obj nor an .stl"),
        ('(:size 0.2 0.1 0.3) (:mesh "empty.obj")', "empty.obj"),
        ('(:size 0.2 0.1 0.3) (:mesh "cone.obj") (:up z)', "far from the proportions"),
        ('(:size 0.2 0.1 0.3) (:mesh "cone.obj") (:abilities openable)', "no door"),
    ],
)
def test_a_bad_kind_is_refused_with_its_cause(tmp_path, parts, message):
    (tmp_path / "cone.obj").write_text(PYRAMID)
    (tmp_path / "empty.obj").write_text("# nothing\n")
    with pytest.raises(TaskError, match=f"task.bddl, line 1.*{message}"):
        declare(tmp_path, parts)
