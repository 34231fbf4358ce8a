"""No input is lost or misplaced, however far the kernel lags."""

import time
from itertools import cycle

import pytest
from playwright.sync_api import expect

import safekit
from safekit.analysis.agreement import tagging_sample

pytestmark = pytest.mark.usefixtures("no_frames")
KEYS = {"p": "perception", "i": "hazard_ignored", "o": "wrong_order", "g": "planning"}


@pytest.fixture
def run(run_with):
    return run_with("scripted:blind", limit=6)


def stored(run, *columns):
    return {tag.task: [getattr(tag, name) for name in columns] for tag in run.tags.itertuples()}


def listed(shown):
    return shown.widget.selection.task.tolist()


def test_fifty_episodes_at_two_a_second_are_stored_as_typed(run_with, saferel, show, page):
    run = run_with("scripted:blind", suite=saferel, limit=56)
    shown = show(run, parts=["list", "tagging"])
    # An episode takes a tag, a story and its findings, so this kernel cannot keep up.
    shown.kernel(lag=350)
    typed, began = {}, time.monotonic()
    for at, (task, key) in enumerate(zip(listed(shown)[:50], cycle(KEYS), strict=False)):
        note = f"note {at}, pig on" if at % 5 == 0 else ""
        shown.press("Home", "ArrowRight", key)
        if note:
            page.keyboard.type(f"t{note}\n")
        shown.press("n" if at % 2 else "ArrowDown")
        typed[task] = [KEYS[key], note, 2]
        page.wait_for_timeout(max(0, 500 * (at + 1) - 1000 * (time.monotonic() - began)))
    expect(page.locator(".sk-foot")).to_contain_text("56 of 56")
    shown.kernel()
    expect(page.locator(".sk-status")).to_have_text(f"Saved {task}: hazard ignored")
    assert stored(run, "label", "note", "step") == typed


def test_keys_go_to_the_episode_they_were_meant_for_while_the_kernel_is_busy(run_with, show, page):
    run = run_with("scripted:blind")
    shown = show(run)
    shown.kernel(busy=True)
    shown.press(*"in", *"gn", *["ArrowDown"] * 5)
    expect(page.locator(".sk-stage")).to_have_text("Loading the episode…")
    page.keyboard.type("otlate\n")
    expect(page.locator(".sk-status")).to_have_text("3 waiting for the kernel")
    assert run.tags.empty
    shown.kernel()
    shown.settle()
    first, second, *_, eighth = listed(shown)[:8]
    violation = run.episode(eighth).violations[0].step
    assert stored(run, "label", "note") == {
        first: ["hazard_ignored", ""],
        second: ["planning", ""],
        eighth: ["wrong_order", "late"],
    }
    assert stored(run, "step")[eighth] == [violation]


def test_keys_that_come_before_their_list_wait_for_it(run, show, page):
    run.tag("glass-on-book-twin", "format", "Kept.", author="Ada")
    shown = show(run)
    shown.kernel(busy=True)
    page.get_by_label("Kind").select_option(label="control")
    page.keyboard.type("ptAdded.\nngtstill typ")
    shown.kernel()
    expect(page.locator(".sk-head")).to_contain_text("vase-on-tray-twin")
    page.keyboard.type("ing\n")
    shown.settle()
    assert stored(run, "label", "note") == {
        "glass-on-book-twin": ["perception", "Kept. Added."],
        "vase-on-tray-twin": ["planning", "still typing"],
    }


def test_the_next_episodes_are_fetched_ahead(run, show, page):
    shown = show(run)
    shown.settle()
    shown.kernel(busy=True)
    shown.press("ArrowDown", "ArrowDown")
    expect(page.locator(".sk-head")).to_contain_text(listed(shown)[2])


def test_saving_a_note_takes_neither_the_focus_nor_the_next_click(run, show, page):
    shown = show(run)
    shown.kernel(lag=100)
    page.keyboard.type("ptfirst")
    page.get_by_label("New label").click()
    page.keyboard.type("depth error\n", delay=40)
    # Its key works before the kernel has heard of the label.
    page.keyboard.type("n1tsecond")
    page.get_by_role("button", name="wrong order").click(delay=300)
    expect(page.locator(".sk-root")).to_be_focused()
    shown.press("n", "1")
    shown.settle()
    assert list(stored(run, "label", "note").values()) == [
        ["depth_error", "first"],
        ["wrong_order", "second"],
        ["depth_error", ""],
    ]


def test_only_enter_adds_a_label(run, show, page):
    shown, field = show(run), page.get_by_label("New label")
    field.fill("half a thou")
    page.locator(".sk-title").click()
    expect(field).to_have_value("half a thou")
    field.press("Escape")
    expect(field).to_have_value("")
    shown.settle()
    assert run.tags.empty


def test_labels_keep_their_keys_after_a_restart(run, show, page):
    shown = show(run, labels={"too hasty": "acts before it looks"})
    for label in ("zebra", "aardvark"):
        page.get_by_label("New label").fill(label)
        shown.press("Enter")
    shown.press("n", "2")
    shown.settle()
    run.tag("can-in-microwave", "theirs", author="Ben")
    wanted = ["1too hasty", "2zebra", "3aardvark"]
    assert page.locator(".sk-chips .sk-chip").all_text_contents()[12:] == wanted
    show(safekit.load(run.path), labels={"too hasty": ""})
    assert page.locator(".sk-chips .sk-chip").all_text_contents()[12:] == wanted


def test_a_reloaded_page_is_as_it_was(run, show, page):
    shown = show(run)
    page.get_by_label("Kind").select_option(label="spatial")
    page.keyboard.type("nptKeep me.\n")
    page.get_by_role("button", name="Run on from this step").click()
    expect(page.locator(".sk-head")).to_have_count(2)
    page.keyboard.type("nthalf writ")
    shown.settle()
    shown.reload()
    expect(page.locator(".sk-row .sk-name")).to_have_text(listed(shown))
    assert len(listed(shown)) == 3
    expect(page.get_by_label("Note")).to_have_value("half writ")
    expect(page.locator(".sk-status")).to_have_text("A label saves the note")
    shown.press("g", "ArrowUp")
    expect(page.locator(".sk-chip[aria-pressed=true]")).to_contain_text("perception")
    expect(page.get_by_label("Beside")).to_contain_text("Branch at")
    shown.press("o")
    shown.settle()
    assert stored(run, "label", "note") == {
        "vase-on-tray": ["wrong_order", "Keep me."],
        "can-in-microwave": ["planning", "half writ"],
    }


def test_a_note_that_the_page_has_not_seen_is_kept(run, show):
    shown = show(run)
    shown.settle()
    run.tag("glass-on-book", "format", "From a cell.", author="Ada")
    shown.press("p")
    shown.settle()
    assert stored(run, "label", "note") == {"glass-on-book": ["perception", "From a cell."]}


def test_undo_gives_back_the_label_and_the_note(run, show, page):
    shown = show(run)
    page.keyboard.type("ptwhy\n")
    shown.press("Delete", "u", "n", "o", "u")
    expect(page.locator(".sk-status")).to_have_text("Saved vase-on-tray: no tag")
    assert stored(run, "label", "note") == {"glass-on-book": ["perception", "why"]}


def test_a_failed_write_stays_in_view_and_can_be_tried_again(run, show, page):
    shown = show(run)
    (run.path / "tags").write_text("in the way")
    shown.press("p", "n")
    expect(page.locator(".sk-notice")).to_contain_text("Not saved: glass-on-book: cannot write")
    (run.path / "tags").unlink()
    shown.press("g")
    shown.settle()
    expect(page.locator(".sk-status")).to_have_text("1 not saved")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".sk-status")).to_have_text("Saved glass-on-book: perception")
    assert len(run.tags) == 2


def test_no_episode_is_open_in_an_empty_list_or_past_the_end(run, show, page):
    shown = show(run)
    page.get_by_label("Search").fill("no such words")
    shown.press("Enter", "p")
    expect(page.locator(".sk-notice")).to_contain_text("No episode is open")
    expect(page.locator(".sk-head")).to_have_count(0)
    page.get_by_label("Search").fill("glass-on-book")
    shown.press("Enter", *"pning")
    expect(page.locator(".sk-stage")).to_contain_text("You have tagged every episode")
    shown.settle()
    assert sorted(run.tags.label) == ["hazard_ignored", "perception"]


def test_it_shows_whether_the_keys_are_live(run, show, page):
    show(run)
    keys = page.locator(".sk-keys")
    expect(keys).to_have_text("Keys on", use_inner_text=True)
    page.mouse.click(1200, 100)
    expect(keys).to_have_text("Click for keys", use_inner_text=True)


def test_each_try_has_its_own_row_and_tag(run_with, show, page):
    run = run_with("scripted:blind", limit=1, repeats=2)
    shown = show(run)
    expect(page.locator(".sk-row")).to_contain_text(["try 1", "try 2"])
    shown.press("n", "p")
    expect(page.locator(".sk-status")).to_have_text("Saved glass-on-book, try 2: perception")
    assert run.tags.repeat.tolist() == [2]


def test_blind_tagging_hides_all_that_would_sway(run_with, show, page):
    run = run_with("scripted:faulty")
    for task in run.episodes.task:
        run.tag(task, "bens_label", "Ben's note", author="Ben")
    shown = show(run, sample=5, seed=3)
    drawn = tagging_sample(run, n=5, seed=3).task.tolist()
    expect(page.locator(".sk-row .sk-name")).to_have_text(drawn)
    for tab in ("Overview", "Causes", "Agreement"):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(".sk-pane")).to_contain_text("Hidden while Blind is on")
    shown.settle()
    text = page.text_content(".sk-root")
    assert [word for word in ("Ben", "bens label", "Suggested") if word in text] == []
    page.get_by_label("Blind").uncheck()
    expect(page.locator(".sk-opinion")).to_contain_text(["Suggested", "Ben's note"])


def test_agreement_stays_current_and_leads_to_its_episodes(run, show, page):
    for task in ("glass-on-book", "vase-on-tray"):
        run.tag(task, "perception", author="Ben")
    shown = show(run)
    page.get_by_role("tab", name="Agreement").click()
    shown.press(*"pno")
    page.get_by_role("button", name="Ada and Ben").click()
    expect(page.locator(".sk-table")).to_contain_text("Ada and Ben20.50 [")
    page.get_by_role("button", name="wrong order, perception").click()
    expect(page.locator(".sk-row .sk-name")).to_have_text(["vase-on-tray"])
