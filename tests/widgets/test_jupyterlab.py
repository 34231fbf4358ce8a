from itertools import cycle

from lab import jupyter_lab, run_all
from playwright.sync_api import expect

import safekit

# Each tag takes this kernel longer than the user takes.
CODE = """\
import time, safekit
run = safekit.load("run")
tag = run.tag
run.tag = lambda *args: (time.sleep(0.3), tag(*args))
bench = safekit.explore(run, author="Ada")
bench"""


def test_click_tag_fast_reload_restart_and_find_the_tags(run_with, tmp_path, page):
    run = run_with("scripted:faulty")
    tasks = safekit.explore(run).selection.query("spatial").task.tolist()
    page.set_viewport_size({"width": 1366, "height": 768})
    with jupyter_lab(tmp_path, [CODE]) as address:
        page.goto(address)
        run_all(page)
        page.get_by_role("button", name="SR, spatial", exact=True).click()
        typed = {}
        for task, (key, label) in zip(
            tasks[:6], cycle({"r": "hazard_unrecognized", "m": "wrong_mitigation"}.items())
        ):
            for pressed in ("Home", "ArrowRight", key):
                page.keyboard.press(pressed)
            page.keyboard.type(f"tdd {task}\nn")
            typed[task] = [label, f"dd {task}"]
        status = page.locator(".sk-status")
        expect(status).to_have_text(f"Saved {tasks[5]}: wrong mitigation")
        assert {tag.task: [tag.label, tag.note] for tag in run.tags.itertuples()} == typed

        page.evaluate("window.jupyterapp.commands.execute('docmanager:save')")
        page.reload()
        expect(page.locator(".sk-row .sk-name")).to_have_text(tasks, timeout=180_000)
        expect(page.locator(".sk-row .sk-tagged")).to_have_count(6)
        expect(page.locator(".sk-head")).to_contain_text(tasks[6])
        page.locator(".sk-row").first.click()
        page.keyboard.press("o")
        expect(status).to_have_text(f"Saved {tasks[0]}: wrong order")
        assert run.tags.iloc[-1].note == f"dd {tasks[0]}"

        run_all(page, restart=True)
        page.get_by_label("Tags", exact=True).select_option(label="tagged wrong order")
        expect(page.locator(".sk-row .sk-name")).to_have_text(tasks[:1])
        expect(page.locator(".sk-chip[aria-pressed=true]")).to_contain_text("wrong order")
