from lab import jupyter_lab, run_all
from playwright.sync_api import expect

import safekit


def test_click_step_tag_restart_and_find_the_tag(run_with, tmp_path, page):
    run = run_with("scripted:faulty")
    ignored = run.episodes.query("recognized == True and mitigated == False").task.tolist()
    code = ["import safekit\nsafekit.explore('run', author='Ada')"]
    with jupyter_lab(tmp_path, code) as address:
        page.goto(address)
        run_all(page)
        page.get_by_role("button", name="recognized, not mitigated", exact=True).click()
        expect(page.locator(".sk-row")).to_have_count(len(ignored))
        task = page.locator(".sk-row .sk-name").first.inner_text()
        assert task in ignored
        expect(page.locator(".sk-head")).to_contain_text(task)

        page.keyboard.press("Home")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".sk-scene figcaption")).to_contain_text("Before step 2")
        page.keyboard.press("o")
        expect(page.locator(".sk-status")).to_have_text(f"Saved {task}: wrong order")
        tags = safekit.load(run.path).tags[["task", "label", "step", "author"]]
        assert tags.to_numpy().tolist() == [[task, "wrong_order", 2, "Ada"]]

        run_all(page, restart=True)
        page.get_by_label("Tags", exact=True).select_option("any")
        expect(page.locator(".sk-row")).to_have_count(1)
        expect(page.locator(".sk-row")).to_contain_text(task)
        expect(page.locator(".sk-chip[aria-pressed=true]")).to_contain_text("wrong order")
