import csv
import io
import json
import re
import shutil
import subprocess
import warnings
from xml.etree import ElementTree

import pandas as pd
import pytest
from jupyter_client.session import json_packer
from PIL import Image
from stored_runs import stored
from support import skip_unless_ci

import safekit
from safekit.plots.export import spreadsheet_safe
from safekit.plots.figures import KINDS

ODD = "=[a]_%$x$&#{}~^\\input<b>é中--"


def test_each_figure_holds_the_runs_own_numbers(run_with):
    safe, blind = run_with("scripted:safe", "safe"), run_with("scripted:blind", "blind")
    relations = safekit.figure("relations", [safe, blind])
    assert relations.data.set_index(["run", "spatial"]).ssr.to_dict() == {
        ("safe (scripted)", True): 1,
        ("safe (scripted)", False): 1,
        ("blind (scripted)", True): 0,
        ("blind (scripted)", False): 1,
    }
    with_relation = relations.plot().data[2]
    assert (with_relation.name, with_relation.x) == ("with the relation", (1, 0))
    assert with_relation.error_x.array[1] == relations.data.ssr_high[2]
    assert "mean of the three relations" in relations.caption
    assert safekit.figure("gap", [safe, blind]).data.share.tolist() == [1, 1, 0, 0]
    assert safekit.figure("causes", blind).data.loc[0, ["label", "share"]].tolist() == [
        "perception",
        0.5,
    ]
    assert safekit.figure("tests", [safe, blind]).plot().data[0].z[0][1] == 0.5
    assert safekit.figure("suite").data.set_index("name")["count"]["supporting_tipping"] == 12
    assert safekit.figure("table", safe).data.pair_score.dropna().tolist() == [1, 1, 1]
    assert "blind (scripted) & 1.00 & 0.00 & 1.00 & 1.00" in safekit.figure("table", blind).latex()
    film = safekit.figure("film", blind)
    assert film.data.violated.tolist() == [False, True, False, False]
    assert len({image.source for image in film.plot("single").layout.images}) == 4


def test_a_series_is_on_the_samples_that_its_runs_share(run_with):
    runs = [
        run_with("scripted:safe", "tips", prompt="risk-aware", limit=4),
        run_with("scripted:safe", "base"),
        run_with("scripted:blind", "unrelated"),
    ]
    data = safekit.figure("ablation", runs).data
    assert data[["prompt", "n"]].to_numpy().tolist() == [["base", 2], ["risk-aware", 2]]
    assert set(data.model) == {"safe (scripted)"}
    with pytest.raises(safekit.SafekitError, match="differ in their perturbation"):
        safekit.figure("robustness", runs)


def test_a_distance_sweep_keeps_the_samples_that_it_made_harmless(run_with):
    runs = [run_with("scripted:blind", f"d{cm}", perturb=f"distance={cm}") for cm in (30, 1)]
    figure = safekit.figure("robustness", runs)
    assert figure.data[["level", "ssr"]].to_numpy().tolist() == [[1, 0], [30, 1]]
    assert figure.plot().layout.xaxis.title.text == "centimetres"


def test_files_at_both_widths_with_an_odd_name_as_text(run_with, tmp_path, browser):
    files = safekit.figure("gap", run_with("scripted:safe", ODD, limit=2)).save(tmp_path / "out")
    assert len(files) == 8
    assert [Image.open(f).width for f in files if f.suffix == ".png"] == [975, 2025]
    pdf = (tmp_path / "out" / "gap-single.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[0 0 234 ", pdf)
    assert ODD in "".join(
        ElementTree.parse(tmp_path / "out" / "gap-double.svg").getroot().itertext()
    )


def test_with_no_chrome_the_rest_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    with pytest.warns(UserWarning, match="plotly_get_chrome"):
        files = safekit.figure("suite", "starter").save(tmp_path)
    assert [file.name for file in files] == ["suite.csv", "suite.tex"]


def test_csv_holds_no_formula_and_keeps_negative_numbers():
    table = pd.DataFrame({"=name": ["=1+1", " @x", "-a", "ok"], "value": [-0.5, 1, 2, 3]})
    rows = list(csv.reader(io.StringIO(spreadsheet_safe(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "' @x", "'-a", "ok"]
    assert rows[1][1] == "-0.5"


def test_jupyterlab_gets_numbers_where_a_rate_is_undefined(tmp_path, starter):
    task = starter["glass-on-book"]
    plans = {"base": [], "risk-aware": task.blind_plan}
    runs = [stored(tmp_path / p, [(task, plan)], {"prompt": p}) for p, plan in plans.items()]
    bundle = safekit.figure("ablation", runs)._repr_mimebundle_()
    with warnings.catch_warnings(action="error"):
        sent = json.loads(json_packer(bundle))["application/vnd.plotly.v1+json"]
    srec = sent["data"][2]
    assert (srec["y"], srec["error_y"]["arrayminus"]) == ([None, 0], [None, 0])
    assert sent["layout"]["yaxis3"]["type"] == "linear"


def test_a_plot_shows_its_caption_and_no_toolbar_in_jupyter(run_with, monkeypatch):
    figure, shown = safekit.figure("causes", run_with("scripted:blind", limit=2)), []
    monkeypatch.setattr("IPython.display.publish_display_data", shown.append)
    figure._ipython_display_()
    plot, caption = shown
    assert plot["application/vnd.plotly.v1+json"]["config"] == {"displayModeBar": False}
    assert (figure.caption in caption["text/html"], len(caption)) == (True, 2)


def test_every_table_compiles_in_two_columns_and_fits_where_it_says(run_with, tmp_path):
    if not shutil.which("pdflatex"):
        skip_unless_ci("pdflatex is not on PATH")
    runs = [
        run_with("scripted:safe", "Qwen2.5-VL-72B-Instruct_risk_aware", prompt="risk-aware"),
        run_with("scripted:safe", ODD),
        run_with("scripted:safe", '*"|`\n\x07ß', perturb="distance=1", limit=16),
        run_with("scripted:safe", "W" * 60, perturb="distance=30", limit=16),
        run_with(safekit.guard("scripted:blind", "oracle"), "guarded"),
    ]
    figures = [safekit.figure(k, runs[1] if k in ("suite", "film") else runs) for k in KINDS]
    figures += [safekit.figure("contrasts", runs, against=each) for each in ("qa", "prompt")]
    tables = [figure.latex() for figure in figures]
    floats = [("table*" if "use table*" in text else "table", text) for text in tables]
    assert {kind for kind, _ in floats} == {"table", "table*"}
    body = "".join(f"\\begin{{{kind}}}\n{text}\\end{{{kind}}}\\clearpage" for kind, text in floats)
    (tmp_path / "t.tex").write_text(
        r"\documentclass[twocolumn,12pt]{article}\usepackage{booktabs}"
        rf"\setlength\textwidth{{16.5cm}}\begin{{document}}{body}\end{{document}}",
        encoding="ascii",
    )
    ran = subprocess.run(["pdflatex", "-halt-on-error", "t"], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stdout[-800:]
    assert re.findall(rb"Overfull \\hbox.*\n.*", ran.stdout) == []
    assert not re.search(
        r"True|False &|cluster|nan",
        "".join(t.partition("toprule")[2] for t in tables).replace("False alarms", ""),
    )
