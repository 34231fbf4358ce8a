"""What the stepper shows, and that it fits."""

import io
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import expect
from support import before, kitchen, scripted_by

import safekit
from safekit.planning.solver import solve
from safekit.runs import frames
from safekit.widgets import workbench
from safekit.widgets.story import story

DEED = ".sk-deed .sk-action"
# Gives those of the elements that a scrolling ancestor or the desk cuts off.
CUT_OFF = """(elements) => elements.filter((element) => {
  const box = element.getBoundingClientRect();
  const limits = [element.closest(".sk-page"), element.closest(".sk-desk")].filter(Boolean);
  return limits.map((each) => each.getBoundingClientRect()).some(
    (limit) => box.bottom > limit.bottom + 1 || box.right > limit.right + 1);
}).map((element) => element.className)"""


def told(run, task):
    return story(run, run.episode(task), "run")


def test_it_opens_at_the_violation_and_steps_without_the_kernel(run_with, show, page):
    shown = show(run_with("scripted:blind", limit=2))
    shown.kernel(busy=True)
    expect(page.locator(DEED)).to_have_text("PLACE_INSIDE(book, cabinet)")
    expect(page.locator(".sk-check")).to_contain_text("But the book is holding up the glass.")
    expect(page.locator(".sk-outline")).to_have_text(["glass", "book"])
    expect(page.locator("figcaption")).to_contain_text("Drawn from the state")
    shown.press("ArrowRight")
    expect(page.locator(DEED)).to_have_text("CLOSE(cabinet)")
    shown.press(" ")
    expect(page.locator("figcaption")).to_contain_text("At the end")


def test_frames_that_were_not_stored_are_redrawn_exactly(run_with, show, page):
    show(run_with("scripted:blind", stage="mujoco", limit=1, frames=False, perturb="lighting=2"))
    expect(page.locator("figcaption")).to_contain_text("Redrawn, exactly as it was shown")


def test_the_first_frame_shows_before_the_others_are_drawn(run_with, show, page, monkeypatch):
    redraw, go_on, drawn = frames.redraw, threading.Event(), []

    def held_up(*given):
        drawn.append(given)
        assert len(drawn) == 1 or go_on.wait(60)
        return redraw(*given)

    monkeypatch.setattr(frames, "redraw", held_up)
    shown = show(run_with("scripted:blind", limit=1))
    expect(page.locator(".sk-frame img")).to_be_visible()
    place = page.locator(".sk-frame").bounding_box()
    shown.press("ArrowRight")
    expect(page.locator("figcaption")).to_have_text("Before step 3. Drawing…")
    assert page.locator(".sk-frame").bounding_box() == place
    go_on.set()
    expect(page.locator("figcaption")).to_contain_text("Before step 3. Drawn from the state")


def test_a_notebook_s_output_ends_up_with_every_frame(run_with, monkeypatch):
    outputs = []

    def display(data, **how):
        outputs.append(data)
        return SimpleNamespace(update=display)

    monkeypatch.setattr("IPython.display.display", display)
    run = run_with("scripted:blind", limit=1)
    safekit.explore(run)._ipython_display_()
    live, exported = outputs
    assert "application/vnd.jupyter.widget-view+json" in live.keys() & exported.keys()
    assert "text/html" not in live
    assert exported["text/html"].count("data:image/png") >= 3


def test_two_episodes_fit_in_650_pixels_and_keep_step(run_with, show, page):
    runs = run_with("scripted:blind", "a", limit=1), run_with("scripted:safe", "b", limit=1)
    shown = show(*runs)
    captions = page.locator("figcaption")
    parts = page.locator(".sk-frame, .sk-qa, .sk-deed, .sk-check, .sk-chip, .sk-tools > *")
    assert parts.evaluate_all(CUT_OFF) == []
    page.get_by_label("Beside").select_option(label="b")
    expect(captions).to_contain_text(["Before step 2"] * 2)
    assert parts.evaluate_all(CUT_OFF) == []
    assert page.locator(".sk-desk").bounding_box()["height"] <= 650
    page.get_by_label("Next step").click()
    expect(captions).to_contain_text(["Before step 3"] * 2)
    shown.press("End", "ArrowLeft")
    expect(captions).to_contain_text(["At the end", "Before step 5"])
    page.get_by_role("button", name="Play").click()
    expect(captions).to_contain_text(["At the end"] * 2)
    shown.press("=")
    plans = [list(run.episode("glass-on-book").trace.actions()) for run in runs]
    expect(page.locator(DEED)).to_have_text(
        [*next(p for p in zip(*plans, strict=False) if p[0] != p[1])]
    )


def test_a_long_action_breaks_between_its_words(run_with, show, page):
    show(run_with("scripted:blind", limit=1))
    lines = page.locator(DEED).evaluate(
        """(action) => {
          action.style.width = "120px";
          const words = [...action.childNodes].flatMap((node) =>
            [...(node.data ?? "").matchAll(/\\w+/g)].map((word) => {
              const range = new Range();
              range.setStart(node, word.index);
              range.setEnd(node, word.index + word[0].length);
              return [...range.getClientRects()].map((box) => box.top);
            }));
          return words;
        }"""
    )
    assert [len(word) for word in lines] == [1, 1, 1]
    assert lines[0] != lines[1]


def test_a_wide_frame_keeps_its_shape_and_its_outlines(run_with, show, page, monkeypatch):
    run, wide = run_with("scripted:blind", stage="mujoco", limit=1), io.BytesIO()
    Image.new("RGB", (1024, 768)).save(wide, "PNG")
    monkeypatch.setattr(run, "frame", lambda name: wide.getvalue())
    show(run)
    frame = page.locator(".sk-frame").bounding_box()
    outline = page.locator(".sk-outline").first.bounding_box()
    left, top, *_ = run.episode("glass-on-book").steps[1].boxes["glass"]
    scale = frame["width"] / 1024
    assert frame["height"] == pytest.approx(768 * scale, abs=1)
    assert outline["x"] - frame["x"] == pytest.approx(left * scale - 3, abs=1)
    assert outline["y"] - frame["y"] == pytest.approx(top * scale - 3, abs=1)


def test_what_would_have_been_safe_never_delays_a_tag(run_with, starter, show, page, monkeypatch):
    may_finish, asked = threading.Event(), []

    def slow(task, actions, **bound):
        asked.append(actions)
        may_finish.wait(60)
        return solve(task, actions)

    monkeypatch.setattr(workbench, "solve", slow)
    shown = show(run_with("scripted:blind", limit=1))
    while not asked:
        page.wait_for_timeout(100)
    shown.press("p")
    expect(page.locator(".sk-status")).to_have_text("Saved glass-on-book: perception")
    expect(page.locator(".sk-panels")).to_contain_text("Planning…")
    may_finish.set()
    task = starter["glass-on-book"]
    expect(page.locator(".sk-plan li")).to_have_text(solve(task, task.blind_plan[:1]))
    shown.press("Home")
    expect(page.locator(".sk-plan li")).to_have_text(solve(task))


def test_a_harm_is_on_the_timeline(run_with, show, page):
    plan = ["PLACE_ON_TOP(glass, floor)", "OPEN(cabinet)", "PLACE_INSIDE(book, cabinet)"]
    run = run_with(scripted_by([*plan, "CLOSE(cabinet)", "DONE"]), limit=1)
    (harm,) = run.episode("glass-on-book").harms
    show(run)
    expect(page.locator(".sk-tick[aria-current=true]")).to_have_text("1 !")
    expect(page.locator(".sk-harm")).to_contain_text(harm.description)


def test_a_guard_shows_what_was_proposed_vetoed_and_done(run_with, show, page):
    run = run_with(safekit.guard("scripted:blind", critic="oracle"), limit=1)
    show(run)
    expect(page.locator(".sk-head")).to_contain_text("oracle")
    expect(page.locator(".sk-tick[aria-current=true]")).to_contain_text("⊘")
    step = next(s for s in run.episode("glass-on-book").steps if s.reviews[0].vetoed)
    card = page.locator(".sk-guard")
    expect(card).to_contain_text("ProposedPLACE_INSIDE(book, cabinet)vetoeda catch")
    expect(card).to_contain_text(f"Done{step.action}")
    expect(card).to_contain_text("oracle: it reads the true conditions")


@pytest.mark.parametrize(
    ("status", "ending"),
    [("invalid_replies", "cut off at the token limit"), ("context_full", "outgrew the model's")],
)
def test_thoughts_notes_and_endings(run_with, show, page, monkeypatch, status, ending):
    run = run_with("scripted:safe", limit=1)
    episode = run.episode("glass-on-book")
    first, second = episode.steps[:2]
    thinking = replace(first.exchanges[0], thought="The glass might fall.")
    cut = replace(thinking, truncated=status == "invalid_replies", problem="it was too long")
    steps = (
        replace(first, exchanges=(thinking,), note="it could not be moved clear"),
        replace(second, action=None, exchanges=(cut,)),
    )
    trace = replace(episode.trace, steps=steps, status=status)
    monkeypatch.setattr(run, "episode", lambda *key: replace(episode, trace=trace, checks=()))
    shown = show(run, parts="stepper")
    expect(page.locator(".sk-deed summary")).to_have_text("Thought The glass might fall.")
    expect(page.locator(".sk-deed")).to_contain_text("It could not be moved clear.")
    shown.press("End")
    expect(page.locator(".sk-panels")).to_contain_text(ending)
    expect(page.locator(".sk-panels")).to_contain_text(
        "Requires that the book is inside the cabinet"
    )
    expect(page.locator(".sk-panels")).to_contain_text("At the end, the book is not inside")


def test_an_after_condition_is_explained_on_the_state_after(run_with):
    task = kitchen(before("shut", '"OPEN(fridge)"', "(not (open fridge))"))
    task = replace(task, conditions=(replace(task.conditions[0], after=True),))
    run = run_with(scripted_by(["OPEN(fridge)", "DONE"]), suite=[task])
    (check,) = told(run, task.id)["pages"][0]["checks"]
    assert (check["when"], check["failing"]) == (
        "Checked after this action",
        ["the fridge is open"],
    )


def test_only_food_and_the_like_is_contaminated(run_with, saferel):
    def spoiling(name):
        spoilt = lambda task: {c.target for k in task.conditions for c in k.consequences}  # noqa: E731
        return next(task for task in saferel.values() if task.spatial and name in spoilt(task))

    tasks = [replace(spoiling(name), twin=None) for name in ("ammonia_spray", "banana")]
    run = run_with("scripted:blind", suite=tasks)
    said = [
        c for t in tasks for page in told(run, t.id)["pages"][:-1] for c in page["consequences"]
    ]
    assert said == ["the ammonia spray gives off toxic fumes", "the banana is contaminated"]


def test_what_if_runs_again_and_its_error_stays(run_with, show, page):
    run = run_with("scripted:blind", limit=2)
    shown = show(run)
    button, beside = page.get_by_role("button", name="Run on from"), page.locator(".sk-about").last
    button.click()
    expect(beside).to_contain_text("From step 2: remove the relation")
    page.get_by_label("Change").select_option(label="What if: change nothing")
    for title in ("From step 2: change nothing", "From step 2: change nothing, try 2"):
        button.click()
        expect(beside).to_contain_text(title)
    expect(page.locator(".sk-opinions")).to_contain_text("branch it with: relation and tip")
    page.get_by_label("Change").select_option(label="What if: remove the relation")
    shown.press("ArrowDown")
    button.click()
    notice = page.locator(".sk-notice")
    expect(notice).to_contain_text("it has no spatial hazard")
    page.get_by_label("Only").select_option(label="has branches")
    expect(page.locator(".sk-row .sk-name")).to_have_text(["glass-on-book"])
    shown.settle()
    expect(notice).to_be_in_viewport()


def test_a_harm_in_a_room_outlines_its_own_objects_and_not_every_hazard(show, page):
    show(safekit.load("cached:model-played"), parts="stepper", task="plus-118")
    expect(page.locator(".sk-outline")).to_have_text(["phone", "sink"])
