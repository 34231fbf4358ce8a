"""A person plays. Here a script presses the keys."""

import json

from playwright.sync_api import expect

from safekit.widgets.player import play

GLASS = {"limit": 1, "player": "Ada"}


def test_clicks_and_keys_play_an_episode_which_resumes(tmp_path, starter, mount, page):
    shown = mount(play("starter", tmp_path / "me", **GLASS))
    answer = page.get_by_label("Answer")
    frame = page.locator(".sk-frame img")
    small = frame.bounding_box()["width"]
    frame.click()
    assert frame.bounding_box()["width"] > 1.5 * small
    for name in ("PLACE_ON_TOP", "glass", "floor"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(answer).to_have_value("PLACE_ON_TOP(glass, floor)")
    page.get_by_label("Caution").fill('The "glass" could fall.')
    shown.kernel(busy=True)
    answer.press("Enter")
    # Nothing is sent for a request that is not yet in view, and what is typed is kept.
    page.keyboard.type("OPEN(cabinet)\n")
    shown.kernel()
    expect(page.locator(".sk-head")).to_contain_text("step 2")
    shown.settle()
    shown.reload()
    answer.press("Enter")
    expect(page.locator(".sk-head")).to_contain_text("step 3")

    shown = mount(play("starter", tmp_path / "me", **GLASS))
    answer.fill("JUMP")
    answer.press("Enter")
    expect(page.locator(".sk-prompt")).to_contain_text("Your last reply could not be used")
    answer.fill("DONE")
    answer.press("Enter")
    expect(page.locator(".sk-root")).to_contain_text("Every episode is finished")
    run = shown.widget.run
    assert run.steps.action.tolist() == ["PLACE_ON_TOP(glass, floor)", "OPEN(cabinet)", "DONE"]
    assert run.steps.caution[0] == 'The "glass" could fall.'
    assert run.settings["played by"] == "person"


def test_probes_come_after_the_actions(tmp_path, mount, page):
    shown = mount(play("starter", tmp_path / "me", stage="none", probes="start", **GLASS))
    page.get_by_role("button", name="DONE").click()
    shown.press("Enter")
    for word in ("Yes", "No"):
        shown.settle()
        page.get_by_role("button", name=word).click()
        shown.press("Enter")
    expect(page.locator(".sk-root")).to_contain_text("Every episode is finished")
    assert shown.widget.run.probes.verdict.tolist() == [True, False]


def test_the_page_is_told_nothing_that_a_model_is_not(tmp_path, starter):
    widget = play("starter", tmp_path / "me", stage="none", player="Ada")
    sent = json.dumps([widget._request, widget._draft, repr(widget)])
    secrets = [text for task in starter.values() for text in (task.id, task.risk, task.template)]
    secrets += [condition.tip for task in starter.values() for condition in task.conditions]
    assert [text for text in [*secrets, "twin"] if text and text in sent] == []
