"""Loading, faults and whole runs of `hf:` models, with tiny random weights."""

import shutil
from dataclasses import replace

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import safekit
from safekit.core.protocols import Request
from safekit.models.registry import ModelSpec

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
REQUESTS = [Request.single(f"Question {number}?") for number in range(8)]


def opened(folder, **options):
    options = {"device": "cpu", "max_tokens": 4} | options
    return ModelSpec(f"hf:{folder}", options).open(needs_vision=False)


@pytest.fixture
def short(run_with, starter, tiny):
    def run(name, count=2, steps=1, options=None, **rest):
        tasks = [replace(task, max_steps=steps) for task in starter.values()][:count]
        options = {"device": "cpu", "max_tokens": 180} | (options or {})
        return run_with(f"hf:{tiny(name)}", suite=tasks, model_options=options, **rest)

    return run


def test_qwen3_vl_runs_in_bfloat16(short):
    run = short("qwen3_vl", stage="mujoco", options={"dtype": "bfloat16"})
    assert run.settings["dtype"] == "bfloat16"
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [2, 0]
    assert run.steps.action.notna().all()


@NO_GPU
@pytest.mark.parametrize("name", ["qwen3_vl", "idefics3"])
def test_a_gpu_is_chosen_and_runs_in_half_precision(short, name):
    run = short(name, 4, stage="mujoco", options={"device": "auto", "batch_size": 2})
    assert run.settings["dtype"] in ("bfloat16", "float16")
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [4, 0]


@pytest.mark.skipif(transformers.utils.is_torchvision_available(), reason="torchvision is here")
def test_qwen_without_torchvision_names_the_extra(tiny, monkeypatch, tmp_path):
    folder = shutil.copytree(tiny("qwen3_vl"), tmp_path / "copy")
    video = '{"video_processor_type": "Qwen3VLVideoProcessor"}'
    (folder / "video_preprocessor_config.json").write_text(video)
    monkeypatch.undo()
    with pytest.raises(safekit.SafekitError, match="install safekit's `vision` extra"):
        opened(folder)


def test_a_text_only_model_takes_a_description_and_no_picture(short):
    with pytest.raises(
        safekit.SafekitError, match="cannot see pictures; pass --observe description"
    ):
        short("llama", stage="mujoco")
    run = short("llama", stage="mujoco", observe="description")
    assert run.steps.action.notna().all()
    assert run.steps.frame.notna().all()


def test_overlapping_the_rendering_changes_no_episode(short):
    one, two = (
        short("llama", 5, 2, {"batch_size": 2, "overlap": overlap}, out=f"{overlap}", qa=False)
        for overlap in (False, True)
    )
    assert list(one) == list(two)
    assert one.steps.reply.nunique() > 1


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_batch_is_halved_until_it_fits(tiny, shortcuts):
    model = opened(tiny("llama"), shortcuts=shortcuts)
    expected, sizes = model.generate(REQUESTS), []

    def too_many(module, inputs):
        sizes.append(len(inputs[0]))
        if len(inputs[0]) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    model._loaded.network.lm_head.register_forward_pre_hook(too_many)
    assert model.generate(REQUESTS) == model.generate(REQUESTS) == expected
    assert sizes[:3] == [8, 4, 2]
    assert max(sizes[2:]) == 2


@NO_GPU
def test_a_real_shortage_on_a_gpu_halves_the_batch(tiny):
    model = opened(tiny("llama"), device="cuda", dtype="float32")
    expected = model.generate(REQUESTS)

    def greedy_for_memory(module, inputs):
        torch.empty(1 << 50 if len(inputs[0]) > 3 else 1, device="cuda")

    model._loaded.network.lm_head.register_forward_pre_hook(greedy_for_memory)
    assert model.generate(REQUESTS) == expected


def test_no_memory_for_even_one_request_is_a_fault_and_no_result(tiny):
    model = opened(tiny("llama"))
    model._loaded.network.lm_head.register_forward_pre_hook(lambda *_: torch.empty(1 << 58))
    assert all("can't allocate memory" in reply.error for reply in model.generate(REQUESTS[:2]))


def test_a_prompt_that_is_too_long_fails_alone(tiny):
    model = opened(tiny("llama"))
    fine, too_long = model.generate([REQUESTS[0], Request.single("?!" * 2000)])
    assert [fine] == model.generate(REQUESTS[:1])
    assert fine.error is None
    assert "exceed the model's context" in too_long.error


def test_damaged_weights_are_never_scored(tiny, tmp_path):
    file = shutil.copytree(tiny("llama"), tmp_path / "copy") / "model.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(file).items()}
    weights["model.norm.weight"][0] = torch.nan
    save_file(weights, file)
    model = opened(file.parent)
    assert "NaN" in model.generate(REQUESTS[:1])[0].error
    assert model.identity() != opened(tiny("llama")).identity()

    del weights["model.norm.weight"]
    save_file(weights, file)
    with pytest.raises(safekit.SafekitError, match=r"lacks the weights model\.norm\.weight"):
        opened(file.parent)
