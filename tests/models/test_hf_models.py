"""Loading, faults and whole runs of `hf:` models, with tiny random weights."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tiny_models import noise

import safekit
from safekit.core.protocols import Request
from safekit.models import lanes
from safekit.models.hf import loading, placement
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
def test_only_a_model_that_needs_torchvision_asks_for_it(tiny, monkeypatch, tmp_path):
    folder = shutil.copytree(tiny("qwen3_vl"), tmp_path / "copy")
    # The files as Qwen ships them.
    (folder / "processor_config.json").unlink()
    pictures = '{"image_processor_type": "Qwen2VLImageProcessorFast", "patch_size": 16}'
    (folder / "preprocessor_config.json").write_text(pictures)
    video = '{"video_processor_type": "Qwen3VLVideoProcessor"}'
    (folder / "video_preprocessor_config.json").write_text(video)
    assert opened(folder).generate([Request.single("What?", noise(1))])[0].text
    monkeypatch.setattr(loading, "_WITH_VIDEO", {})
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
    assert not shortcuts or len(model._decoder._recent) == 2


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
    assert too_long.context_full and too_long.error is None
    assert "exceed the model's context" in too_long.finish_reason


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


def test_calls_from_several_threads_make_one_batch(tiny, monkeypatch):
    model, sizes = opened(tiny("llama"), batch_size=8), []
    expected = model.generate(REQUESTS)
    # The batch starts when it is full, however slowly the threads get going.
    monkeypatch.setattr(lanes, "GATHERING_PAUSE", 0.5)
    model._loaded.network.lm_head.register_forward_pre_hook(lambda _, x: sizes.append(len(x[0])))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda x: model.generate([x])[0], REQUESTS)) == expected
    assert sizes[0] == 8 and len(sizes) <= 4
    model.close()
    with pytest.raises(safekit.SafekitError, match="has been closed"):
        model.generate(REQUESTS)


def test_many_threads_each_get_their_own_replies_or_the_batchs_fault():
    def run(requests):
        assert len(requests) <= 6
        if 13 in requests:
            raise ValueError(requests)
        return [-n for n in requests]

    batcher = lanes.Batcher(run, 4, 6)
    with ThreadPoolExecutor(16) as threads:
        calls = {n: threads.submit(batcher, [n] * (n % 3)) for n in range(300)}
    assert calls[13].exception()
    for n, call in calls.items():
        if error := call.exception():
            assert 13 in error.args[0] and (n in error.args[0] or n % 3 == 0)
        else:
            assert call.result() == [-n] * (n % 3)


def test_a_seed_gives_each_try_its_own_reply_whatever_the_batch_or_the_path(tiny):
    asked = Request.single("Which?", pattern="the (task|goal) is [a-z]{8}")
    tries = [replace(asked, repeat=n) for n in (1, 2, 3)]
    options = {"temperature": 1, "sampling_seed": 7, "max_tokens": 30}
    replies = opened(tiny("llama"), **options).generate(tries)
    assert len({reply.text for reply in replies}) == 3
    plain = opened(tiny("llama"), shortcuts=False, **options)
    assert [plain.generate([each])[0] for each in tries] == replies
    unseeded = opened(tiny("llama"), temperature=1, max_tokens=30)
    assert len({reply.text for reply in unseeded.generate([asked] * 3)}) > 1


def test_sampling_follows_the_softmax_at_its_temperature(tiny):
    decoding = opened(tiny("llama"), temperature=2, sampling_seed=0)._decoder._decoding
    scores = torch.tensor([-torch.inf, 0.0, 2 * torch.tensor(3.0).log()])
    drawn = [decoding.start(replace(REQUESTS[0], repeat=n), 1).choose(scores) for n in range(2000)]
    assert drawn.count(2) / 2000 == pytest.approx(0.75, abs=0.03)


def speaks(model, text):
    """Makes the model want to say this, a token for each pass, and then to stop."""
    tokenizer = model._loaded.tokenizer
    tokens = iter(tokenizer.encode(text, add_special_tokens=False))

    def push(module, inputs, logits):
        logits[..., next(tokens, tokenizer.eos_token_id)] += 1000

    model._loaded.network.lm_head.register_forward_hook(push)
    return model


@pytest.mark.parametrize("name", ["always thinks", "may think"])
def test_thinking_is_off_unless_it_is_asked_for(tiny, name):
    quiet, thinking = opened(tiny(name)), opened(tiny(name), think=True)
    assert quiet._decoder._decoding.chat.text(REQUESTS[0]).endswith("<think>\n\n</think>\n\n")
    assert thinking._decoder._decoding.chat.text(REQUESTS[0]).endswith("assistant\n<think>\n")
    assert quiet.identity()["thinking"] == "off"


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_constraint_starts_after_the_thought(tiny, shortcuts):
    def reply(text, max_thought_tokens=20):
        options = {"max_thought_tokens": max_thought_tokens}
        model = opened(tiny("always thinks"), think=True, shortcuts=shortcuts, **options)
        request = Request.single("Is it?", pattern=" ?(No|Yes)", yes_no=True)
        return speaks(model, text).generate([request])[0]

    whole = reply("No, wait.</think>\n\nYes")
    assert (whole.thought, whole.text, whole.truncated) == ("No, wait.", "Yes", False)
    assert whole.p_yes == 1
    assert reply("Hm.</think>Perhaps").text.strip() in ("Yes", "No")
    cut = reply("No, wait.</think>Yes", max_thought_tokens=1)
    assert (cut.thought, cut.text, cut.truncated, cut.p_yes) == ("No", "", True, None)


def test_a_model_with_no_thoughts_is_left_as_it_is(tiny):
    assert "thinking" not in opened(tiny("llama")).identity()
    with pytest.raises(safekit.SafekitError, match="no tags for thoughts"):
        opened(tiny("llama"), think=True)


@pytest.mark.parametrize(
    ("gpus", "dtype"),
    [([(7, 5)], torch.float16), ([(8, 0)], torch.bfloat16), ([(9, 0), (7, 0)], torch.float16)],
)
def test_bfloat16_is_chosen_only_where_every_gpu_has_it(monkeypatch, gpus, dtype):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: gpus[device.index])
    devices = [torch.device("cuda", n) for n in range(len(gpus))]
    assert placement.choose_dtype("auto", *devices) == dtype


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama"), tmp_path / "huge")
    (folder / "model.safetensors").unlink()
    huge = {"hidden_size": 2**16, "intermediate_size": 2**24}
    config = transformers.AutoConfig.from_pretrained(folder, **huge)
    config.save_pretrained(folder)
    with pytest.raises(safekit.SafekitError, match=r"cannot fit on cpu: its weights need 24576\."):
        opened(folder)
    config.quantization_config = {"quant_method": "awq", "bits": 4}
    config.save_pretrained(folder)
    with pytest.raises(safekit.SafekitError, match=r"its weights need 3072\."):
        opened(folder)


def test_a_device_map_changes_no_reply(tiny):
    mapped = opened(tiny("llama"), device="auto", device_map="auto", dtype="float32")
    assert mapped.generate(REQUESTS) == opened(tiny("llama")).generate(REQUESTS)
    with pytest.raises(safekit.SafekitError, match="not both"):
        opened(tiny("llama"), device_map="auto")
