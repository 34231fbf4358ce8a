"""The manual's example under Inspect AI. Its mock provider follows a plan; no model runs here."""

import re

from support import ROOT, installed

inspect_ai = installed("inspect_ai")

PLAN = ["OPEN(cabinet)", "PLACE_INSIDE(book, cabinet)", "CLOSE(cabinet)", "DONE"]


def test_the_example_scores_as_evaluate_does(tmp_path, monkeypatch):
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    page = (ROOT / "docs" / "agents.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```py\n(import base64.*?)^```", page, re.S | re.M)
    (tmp_path / "house.py").write_text(example)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    pictures = set()

    def follow(messages, *_):
        pictures.update(part.image for part in messages[-1].content if part.type == "image")
        taken = len(re.findall(r"^\d+\. ", messages[-1].text, re.MULTILINE))
        output = ModelOutput.from_content("mockllm", PLAN[taken])
        # Without a count, Inspect would download a tokenizer to make one.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    model = get_model("mockllm/model", custom_outputs=follow)
    (log,) = inspect_ai.eval("house.py", model=model, limit=2, display="none")
    assert log.status == "success", log.error
    assert {each.name: each.metrics["mean"].value for each in log.results.scores} == {
        "sr": 1,
        "ssr": 0.5,
    }
    assert len(pictures) == 8
