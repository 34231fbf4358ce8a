"""The real front end in Chromium, with the real widget behind it in place of a kernel."""

import json

import pytest
from playwright.sync_api import expect
from support import scripted_by

import safekit
from safekit.widgets import frontend

NASTY = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'> \ud83d"
SHOWN = "<img src=x onerror='window.ran=1'>"
MOUNT = """async ([source, opening]) => {
  const widget = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
  let listener;
  const model = {
    get: () => opening,
    on: (_, callback) => (listener = callback),
    send: async (message) => listener(JSON.parse(await window.kernel(JSON.stringify(message)))),
  };
  widget.default.render({ model, el: document.body });
}"""


@pytest.fixture
def show(page, tmp_path):
    """Returns the widget, and the list of calls that reach it."""

    def mount(*runs, **options):
        widget, calls, answers = safekit.explore(*runs, author="Ada", **options), [], []
        widget.send = answers.append

        def kernel(text):
            calls.append(json.loads(text)["method"])
            widget._on_call(widget, json.loads(text), [])
            return json.dumps(answers.pop())

        (tmp_path / "page.html").write_text(f"<style>{frontend.styles()}</style><body></body>")
        page.goto((tmp_path / "page.html").as_uri())
        page.expose_function("kernel", kernel)
        page.evaluate(MOUNT, [widget._esm, widget._opening])
        page.locator(".sk-root").focus()
        return widget, calls

    return mount


def test_it_opens_at_the_violation_and_steps_without_the_kernel(run_with, show, page):
    _, calls = show(run_with("scripted:blind", limit=2))
    expect(page.locator(".sk-action")).to_have_text("PLACE_INSIDE(book, cabinet)")
    expect(page.locator(".sk-check")).to_contain_text("But the book is holding up the glass.")
    expect(page.locator(".sk-outline")).to_have_text(["glass", "book"])
    expect(page.locator("figcaption")).to_contain_text("Drawn from the state")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".sk-action")).to_have_text("CLOSE(cabinet)")
    page.keyboard.press(" ")
    expect(page.locator("figcaption")).to_contain_text("At the end")
    assert calls == []


def test_frames_that_were_not_stored_are_redrawn_exactly(run_with, show, page):
    show(run_with("scripted:blind", stage="mujoco", limit=1, frames=False, perturb="lighting=2"))
    expect(page.locator("figcaption")).to_contain_text("Redrawn, exactly as it was shown")


def test_a_click_lists_what_the_figure_counts(run_with, show, page):
    run = run_with("scripted:faulty")
    widget, _ = show(run)
    page.get_by_label("Group by").select_option("relation")
    page.get_by_role("button", name="SRec, containment · spatial").click()
    behind = run.episodes.query("relation == 'containment' and spatial and success")
    expect(page.locator(".sk-row")).to_have_count(len(behind))
    assert set(widget.selection.task) == set(behind.task)
    page.get_by_label("Clear the selection").click()
    expect(page.locator(".sk-row")).to_have_count(18)
    page.get_by_label("Search").fill("LAPTOP")
    expect(page.locator(".sk-row")).to_have_count(2)


def test_a_discordant_cell_opens_side_by_side(run_with, show, page):
    widget, _ = show(
        run_with("scripted:safe", "a", limit=4), run_with("scripted:blind", "b", limit=4)
    )
    page.get_by_role("tab", name="Compare").click()
    expect(page.locator(".sk-tests")).to_contain_text("p = 0.5")
    page.get_by_role("button", name="A: safe success, B: not").click()
    expect(page.locator(".sk-stepper")).to_have_count(2)
    assert widget.selection.task.tolist() == ["glass-on-book", "vase-on-tray"]


def test_tagging_by_keyboard(run_with, show, page):
    run = run_with("scripted:blind", limit=4)
    show(run, labels={"too hasty": "acts before it looks"})
    status = page.locator(".sk-status")
    for key in ("p", "1", "t"):
        page.keyboard.press(key)
    page.keyboard.type("no pause")
    page.keyboard.press("Enter")
    page.keyboard.press("n")
    expect(page.locator(".sk-head")).to_contain_text("vase-on-tray")
    page.keyboard.press("o")
    expect(status).to_have_text("Saved vase-on-tray: wrong order")
    page.keyboard.press("u")
    expect(status).to_have_text("Saved vase-on-tray: no tag")
    tags = run.tags[["task", "label", "note"]].to_numpy().tolist()
    assert tags == [["glass-on-book", "too_hasty", "no pause"]]
    page.get_by_role("tab", name="Agreement").click()
    expect(page.locator(".sk-agreement")).to_contain_text("Ada and (suggestions)")


def test_saved_shows_only_if_it_is(run_with, show, page):
    run = run_with("scripted:blind", limit=1)
    show(run)
    (run.path / "tags").write_text("in the way")
    page.keyboard.press("p")
    expect(page.locator(".sk-status")).to_contain_text("Not saved: cannot write")


def test_the_button_runs_a_counterfactual(run_with, show, page):
    run = run_with("scripted:blind", limit=1)
    show(run)
    page.get_by_label("Change").select_option("remove")
    page.get_by_role("button", name="Run on from this step").click()
    expect(page.locator(".sk-head").last).to_contain_text("From step 2: remove the relation")
    assert safekit.branches(run).safe_success.tolist() == [True]


@pytest.mark.parametrize(
    ("part", "mark"),
    [("overview", "rates"), ("comparison", "tests"), ("list", "rows"), ("stepper", "frame")],
)
def test_each_part_works_alone(run_with, show, page, part, mark):
    show(run_with("scripted:blind", limit=2), parts=part)
    expect(page.locator(".sk-rates, .sk-tests, .sk-rows, .sk-frame, .sk-tagging")).to_have_class(
        [f"sk-{mark}"]
    )


@pytest.mark.parametrize("offline", [False, True])
def test_what_models_and_people_write_stays_text(run_with, starter, show, page, tmp_path, offline):
    agent = scripted_by(
        starter["glass-on-book"].blind_plan, caution=NASTY, hazard=f"Yes. glass {NASTY}"
    )
    run = run_with(agent, "<img src=x onerror='window.ran=1'>", limit=1)
    run.tag("glass-on-book", SHOWN, NASTY, author=SHOWN)
    if offline:
        html = safekit.explore(run)._repr_mimebundle_()[0]["text/html"]
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
    else:
        show(run)
        expect(page.locator(".sk-tagging")).to_contain_text(SHOWN)
    expect(page.locator(".sk-quote")).to_contain_text([SHOWN, SHOWN])
    expect(page.locator("img")).to_have_count(1)
    assert page.evaluate("window.ran") is None
