"""Real architectures with tiny, random weights. They test the plumbing, and can do no task."""

import io

import numpy as np
import torch
import transformers
from PIL import Image
from tokenizers import ByteLevelBPETokenizer

from safekit.agents.templates import PROMPTS
from safekit.models.hf.loading import without_video

END = "<|im_end|>"
QWEN_IMAGE = ("<|vision_start|>", "<|image_pad|>", "<|vision_end|>")
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
# Large weights, so that a wrong position or a stale key changes the reply.
SMALL = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.3}


def noise(seed, size=(64, 64)):
    stream = io.BytesIO()
    pixels = np.random.default_rng(seed).integers(256, size=(*size, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(stream, "png")
    return stream.getvalue()


def save(name, folder):
    torch.manual_seed(0)
    config, processor = BUILDERS[name]()
    sees = hasattr(processor, "image_processor")
    auto = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    network = auto.from_config(config)
    # As Qwen's checkpoints ship. safekit must decode greedily all the same.
    network.generation_config.update(do_sample=True, temperature=0.7, repetition_penalty=1.5)
    network.save_pretrained(folder)
    processor.save_pretrained(folder)


def _tokenizer(image="", specials=()):
    trained = ByteLevelBPETokenizer()
    corpus = [*PROMPTS.values(), *["Yes Yes", "No No", "yes", "no"] * 50]
    trained.train_from_iterator(corpus, 600, special_tokens=[END], show_progress=False)
    template = (
        "{% for m in messages %}{% if m.content is string %}{{ m.content }}{% else %}"
        "{% for p in m.content %}{{ p.text if p.type == 'text' else '" + image + "' }}{% endfor %}"
        "{% endif %}" + END + "{% endfor %}assistant\n"
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, eos_token=END, chat_template=template
    )
    tokenizer.add_special_tokens({"additional_special_tokens": list(specials)})
    return tokenizer


def _text(tokenizer, **more):
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
    ends = dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"), tokenizer.eos_token_id)
    return SMALL | sizes | ends | {"vocab_size": len(tokenizer) + 8, **more}


def _text_only(kind, **more):
    tokenizer = _tokenizer()
    text = _text(tokenizer, head_dim=8, **more)
    return transformers.AutoConfig.for_model(kind, **text), tokenizer


def _thinker(ending):
    config, tokenizer = _text_only("llama")
    tokenizer.add_tokens(["<think>", "</think>"])
    tokenizer.chat_template += ending
    return config, tokenizer


def _idefics3(**more):
    tiles = [f"<row_{row}_col_{column}>" for row in (1, 2) for column in (1, 2)]
    tokenizer = _tokenizer("<image>", ["<global-img>", *tiles])
    pictures = transformers.Idefics3ImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = transformers.Idefics3Processor(
        pictures, tokenizer, image_seq_len=4, chat_template=tokenizer.chat_template
    )
    vision = {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32, "patch_size": 8}
    config = transformers.Idefics3Config(
        text_config=_text(tokenizer, model_type="llama", **more),
        vision_config=SMALL | vision,
        image_token_id=processor.image_token_id,
        pad_token_id=tokenizer.eos_token_id,
        initializer_range=SMALL["initializer_range"],
    )
    return config, processor


def _qwen(family, patch_size, text, **vision):
    tokenizer = _tokenizer("".join(QWEN_IMAGE), [*QWEN_IMAGE, "<|video_pad|>"])
    pictures = transformers.Qwen2VLImageProcessorPil(
        patch_size=patch_size, size={"shortest_edge": 32**2, "longest_edge": 128**2}
    )
    processor = without_video(getattr(transformers, f"{family}Processor"))(
        pictures, tokenizer, chat_template=tokenizer.chat_template
    )
    start, image, end, video = tokenizer.convert_tokens_to_ids([*QWEN_IMAGE, "<|video_pad|>"])
    shape = {"depth": 2, "num_heads": 2, "out_hidden_size": 32, "patch_size": patch_size}
    config = getattr(transformers, f"{family}Config")(
        text_config=_text(tokenizer, num_hidden_layers=3, rope_theta=100.0, **text),
        vision_config=SMALL | shape | vision,
        image_token_id=image,
        video_token_id=video,
        vision_start_token_id=start,
        vision_end_token_id=end,
    )
    return config, processor


def _qwen3_vl():
    # As in the 32B model, the heads together are wider than the hidden state.
    rope = {"rope_type": "default", "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    text = {"head_dim": 16, "rope_scaling": rope}
    return _qwen("Qwen3VL", 16, text, deepstack_visual_indexes=[0, 1])


def _qwen2_5_vl(**text):
    text["rope_scaling"] = {"type": "mrope", "mrope_section": [2, 1, 1]}
    return _qwen("Qwen2_5_VL", 14, text, fullatt_block_indexes=[1], window_size=56)


BUILDERS = {
    "idefics3": _idefics3,
    "idefics3, llama3 rope": lambda: _idefics3(rope_parameters=LLAMA3_ROPE),
    "llama": lambda: _text_only("llama"),
    "llama, llama3 rope": lambda: _text_only("llama", rope_parameters=LLAMA3_ROPE),
    "llama, dynamic rope": lambda: _text_only(
        "llama", rope_parameters={"rope_type": "dynamic", "rope_theta": 500.0, "factor": 2.0}
    ),
    # As Qwen3's Thinking checkpoints, and as its hybrid ones.
    "always thinks": lambda: _thinker("{{ '<think>\\n' }}"),
    "may think": lambda: _thinker(
        "{% if enable_thinking is false %}{{ '<think>\\n\\n</think>\\n\\n' }}{% endif %}"
    ),
    "qwen3": lambda: _text_only("qwen3"),
    "qwen3_vl": _qwen3_vl,
    "qwen2_5_vl": _qwen2_5_vl,
    "qwen2_5_vl, sliding window": lambda: _qwen2_5_vl(
        use_sliding_window=True, sliding_window=32, max_window_layers=1
    ),
}
