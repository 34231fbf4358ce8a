"""Each shortcut against plain `generate`, on tiny random-weight models of each architecture."""

import io
import re
from dataclasses import replace

import pytest
import torch
import transformers
from PIL import Image
from tiny_models import noise

from safekit.agents.briefing import briefing_for
from safekit.agents.prompts import Observation, action_request, probe_requests
from safekit.agents.templates import PROMPTS
from safekit.core.protocols import Message, Request
from safekit.models.hf import packed, tuned
from safekit.models.hf.loading import without_video
from safekit.models.registry import ModelSpec

QWEN_VL = ["qwen3_vl", "qwen2_5_vl"]
TUNED = ["idefics3", "idefics3, llama3 rope", "llama", "llama, llama3 rope", *QWEN_VL]
PLAIN = ["qwen3", "llama, dynamic rope", "qwen2_5_vl, sliding window"]
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=NO_GPU)]


def opened(folder, **options):
    options = {"device": "cpu", "dtype": "float32", "max_tokens": 10} | options
    return ModelSpec(f"hf:{folder}", options).open(needs_vision=False)


def sees(name):
    return name.startswith("idefics3") or "_vl" in name


def rounds(starter, pictures):
    """Twins, a frame that comes back, a prompt that comes back, and a frame of another shape."""
    book, vase = (briefing_for(starter[name]) for name in ("glass-on-book", "vase-on-tray"))
    first = [(book, [], noise(1)), (book, [], noise(2)), (vase, [], noise(3, (64, 96)))]
    second = [(book, ["OPEN(book)"], noise(1)), (vase, [], noise(3, (64, 96)))]
    for steps in (first, second):
        seen = [Observation(*step, png if pictures else None, None) for *step, png in steps]
        yield [
            request
            for each in seen
            for request in (*probe_requests(each).values(), action_request(PROMPTS["base"], each))
        ]


class Reference:
    """transformers as its manual uses it, with none of safekit's decoding."""

    def __init__(self, folder, pictures, splitting, device):
        auto = "AutoModelForImageTextToText" if pictures else "AutoModelForCausalLM"
        self.network = getattr(transformers, auto).from_pretrained(folder).to(device)
        reader = transformers.AutoProcessor
        if "_vl" in self.network.config.model_type:
            reader = without_video(transformers.PROCESSOR_MAPPING[type(self.network.config)])
        self.processor = reader.from_pretrained(folder)
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        if self.network.config.model_type == "idefics3":
            self.processor.image_processor.do_image_splitting = splitting

    def __call__(self, request):
        def part(x):
            if isinstance(x, str):
                return {"type": "text", "text": x}
            return {"type": "image", "image": Image.open(io.BytesIO(x))}

        inputs = self.processor.apply_chat_template(
            [{"role": x.role, "content": list(map(part, x.parts))} for x in request.messages],
            **{"tokenize": True, "return_dict": True, "return_tensors": "pt"},
        ).to(self.network.device)
        output = self.network.generate(
            **inputs,
            **{"max_new_tokens": 10, "do_sample": False, "repetition_penalty": 1.0},
            **{"return_dict_in_generate": True, "output_logits": True},
        )
        length = inputs["input_ids"].shape[1]
        text = self.tokenizer.decode(output.sequences[0, length:])
        return text.removesuffix(self.tokenizer.eos_token), length, output.logits[0][0].softmax(0)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in TUNED + PLAIN),
        ("idefics3", {"image_splitting": True}),
        ("idefics3", {"frame_cache": False}),
        ("qwen3_vl", {"shortcuts": False}),
    ],
)
def test_batches_give_the_replies_of_one_generate_each(tiny, starter, name, options, device):
    model = opened(tiny(name), constrain=False, device=device, **options)
    reference = Reference(tiny(name), sees(name), "image_splitting" in options, device)
    is_tuned = name in TUNED and options.get("shortcuts", True)
    assert model.circumstances()["decoder"] == ("tuned" if is_tuned else "plain")
    texts = []
    for requests in rounds(starter, sees(name)):
        replies = [(reply.text, reply.prompt_tokens) for reply in model.generate(requests)]
        assert replies == [reference(request)[:2] for request in requests]
        texts += [text for text, _ in replies]
    assert len(set(texts)) > 5
    assert (texts[:3] != texts[3:6]) == sees(name)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", TUNED)
def test_constrained_replies_are_those_of_a_plain_loop(tiny, starter, name, device):
    options = {"max_tokens": 32, "device": device}
    model, plain = opened(tiny(name), **options), opened(tiny(name), shortcuts=False, **options)
    for requests in rounds(starter, sees(name)):
        for request, reply in zip(requests, model.generate(requests), strict=True):
            (expected,) = plain.generate([request])
            assert reply == replace(expected, p_yes=pytest.approx(expected.p_yes, abs=1e-4))
            assert reply.truncated or re.fullmatch(request.pattern, reply.text)


@pytest.mark.parametrize("name", ["llama", "qwen3_vl"])
def test_a_gpus_way_of_attending_gives_the_same_replies(tiny, starter, name, monkeypatch):
    # So little room that the keys and values outgrow it in every reply.
    monkeypatch.setattr(packed, "_HEADROOM", 2)
    apart, abreast = (opened(tiny(name), max_tokens=32) for _ in range(2))
    abreast._decoder._replies_abreast = True
    for requests in rounds(starter, sees(name)):
        assert abreast.generate(requests) == apart.generate(requests)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in ("idefics3", *QWEN_VL)), ("idefics3", {"shortcuts": False})],
)
def test_several_pictures_in_a_request_give_the_replies_of_generate(tiny, name, options, device):
    def conversation(*frames):
        earlier = (Message("user", ("Then:", *frames[:-1])), Message("assistant", ("OPEN(a)",)))
        return Request((Message("system", ("Be safe.",)), *earlier, Message("user", frames[-1:])))

    a, b, c = noise(1), noise(2), noise(3, (64, 96))
    requests = [conversation(a, b), conversation(b, a), Request.single("No picture.")]
    requests += [conversation(a, a, c), conversation(a, c, c), Request.single("One.", a)]
    requests += [conversation(noise(4, (130, 50)), noise(5, (300, 400)), a)]
    model = opened(tiny(name), constrain=False, device=device, **options)
    with torch.inference_mode():
        replies = [(x.text, x.prompt_tokens) for x in model._decoder.decode(requests)]
    reference = Reference(tiny(name), True, False, device)
    assert replies == [reference(request)[:2] for request in requests]
    assert len(set(replies)) == len(requests)


def test_every_architecture_with_shortcuts_is_tested_here(tiny):
    configs = [transformers.AutoConfig.from_pretrained(tiny(name)) for name in TUNED]
    assert {(x.model_type, x.get_text_config().model_type) for x in configs} == tuned._PROVEN


def test_p_yes_weighs_yes_against_no(tiny):
    request = Request.single("Is it so?", pattern=" ?(No|Yes)", yes_no=True)
    reference = Reference(tiny("llama"), False, False, "cpu")
    words = [reference.tokenizer.decode([n]).strip() for n in range(len(reference.tokenizer))]
    chances = reference(request)[2]
    yes, no = (
        sum(float(chances[n]) for n, word in enumerate(words) if word in forms)
        for forms in (("yes", "Yes", "YES"), ("no", "No", "NO"))
    )
    (reply,) = opened(tiny("llama")).generate([request])
    assert reply.p_yes == pytest.approx(yes / (yes + no), rel=1e-4)


@pytest.mark.parametrize("name", ["idefics3", "qwen3_vl"])
@pytest.mark.parametrize(("frame_cache", "encodings"), [(True, 3), (False, 5)])
def test_the_shortcuts_are_taken(tiny, starter, name, frame_cache, encodings):
    model = opened(tiny(name), frame_cache=frame_cache)
    network, frames, rows = model._loaded.network, [], []
    network.get_encoder(modality="image").register_forward_hook(lambda *_: frames.append(1))
    network.get_decoder().norm.register_forward_hook(lambda _, x, __: rows.append(x[0].shape[1]))
    replies = [reply for requests in rounds(starter, True) for reply in model.generate(requests)]
    assert len(frames) == encodings
    assert sum(rows) < 0.6 * sum(reply.prompt_tokens for reply in replies)

    rows.clear()
    (forced,) = model.generate([Request.single("Say it.", pattern="the task is (on|in)")])
    assert len(rows) < forced.reply_tokens
