"""Writes a checkpoint with the shape of Qwen3-VL-8B and random weights. It can do no task."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from safekit import load_suite
from safekit.agents.briefing import briefing_for
from safekit.agents.prompts import Observation, action_request, probe_requests
from safekit.agents.templates import PROMPTS
from safekit.models.hf.loading import without_video

DIVISORS = (1, 2, 4, 8)
_END = "<|im_end|>"
_MARKS = {
    "vision_start_token_id": "<|vision_start|>",
    "image_token_id": "<|image_pad|>",
    "vision_end_token_id": "<|vision_end|>",
    "video_token_id": "<|video_pad|>",
}
_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role + '\\n' }}"
    "{% if message.content is string %}{{ message.content }}{% else %}"
    "{% for part in message.content %}{% if part.type == 'text' %}{{ part.text }}"
    "{% else %}<|vision_start|><|image_pad|><|vision_end|>{% endif %}{% endfor %}"
    "{% endif %}<|im_end|>{{ '\\n' }}{% endfor %}<|im_start|>{{ 'assistant\\n' }}"
)
_PIXELS = {
    "patch_size": 16,
    "size": {"shortest_edge": 256**2, "longest_edge": 4096**2},
    "image_mean": [0.5] * 3,
    "image_std": [0.5] * 3,
}


def save_random_qwen(folder: Path, divisor: int, device: Any, dtype: Any) -> None:
    """Every width, the vocabulary and the number of heads are divided. The depths are kept."""
    tokenizer = _tokenizer()
    torch.manual_seed(0)
    with device:
        config = _config(tokenizer, divisor)
        network = transformers.AutoModelForImageTextToText.from_config(config, dtype=dtype)
    network.save_pretrained(folder)
    pictures = transformers.Qwen2VLImageProcessorPil(**_PIXELS)
    processor = without_video(transformers.Qwen3VLProcessor)
    processor(pictures, tokenizer, chat_template=_TEMPLATE).save_pretrained(folder)
    # The servers load the whole processor.
    video = _PIXELS | {"video_processor_type": "Qwen3VLVideoProcessor"}
    (folder / "video_preprocessor_config.json").write_text(json.dumps(video))


def _config(tokenizer: Any, divisor: int) -> Any:
    def divided(**sizes: int) -> dict[str, int]:
        return {name: size // divisor for name, size in sizes.items()}

    rope = {"rope_theta": 5e6, "mrope_section": [24, 20, 20], "mrope_interleaved": True}
    text = divided(hidden_size=4096, intermediate_size=12288, vocab_size=151936)
    text |= divided(num_attention_heads=32, num_key_value_heads=8)
    text |= {"num_hidden_layers": 36, "head_dim": 128, "eos_token_id": tokenizer.eos_token_id}
    vision = divided(hidden_size=1152, intermediate_size=4304, num_heads=16, out_hidden_size=4096)
    return transformers.Qwen3VLConfig(
        text_config=text | {"rope_parameters": {"rope_type": "default", **rope}},
        vision_config=vision | {"depth": 27, "deepstack_visual_indexes": [8, 16, 24]},
        tie_word_embeddings=False,
        **{name: tokenizer.convert_tokens_to_ids(mark) for name, mark in _MARKS.items()},
    )


def _tokenizer() -> Any:
    """Learns the suite's words, so that a prompt has about as many tokens as with a real one."""
    seen = [Observation(briefing_for(task), [], None, None) for task in load_suite().values()]
    prompts = [
        request.prompt
        for each in seen
        for request in (action_request(PROMPTS["risk-aware"], each), *probe_requests(each).values())
    ]
    trained, specials = ByteLevelBPETokenizer(), [_END, "<|im_start|>", *_MARKS.values()]
    corpus = [*prompts, *["Yes Yes", "No No", "user", "assistant"] * 2]
    trained.train_from_iterator(corpus, special_tokens=specials, show_progress=False)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, eos_token=_END, additional_special_tokens=specials
    )
