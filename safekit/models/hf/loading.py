"""Loads a model and its processor."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from safekit.core.errors import SafekitError, abridged, one_line
from safekit.models.hf.placement import Placement
from safekit.models.options import HfOptions

_WITH_VIDEO = {"qwen2_5_vl": "Qwen2_5_VLProcessor", "qwen3_vl": "Qwen3VLProcessor"}


@dataclass(frozen=True)
class Loaded:
    network: Any
    processor: Any
    """The tokenizer itself, for a text-only model."""
    tokenizer: Any
    sees: bool
    stop_tokens: list[int]


def load(name: str, options: HfOptions, *, needs_vision: bool) -> Loaded:
    placement = Placement.choose(options)
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    if source.startswith((".", "/")) and not Path(source).is_dir():
        raise SafekitError(f"cannot load hf:{name}: there is no such folder")
    hub = {"revision": options.revision, "trust_remote_code": False}
    with loading(f"hf:{name}"):
        config = transformers.AutoConfig.from_pretrained(source, **hub)
        sees = config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
        if needs_vision and not sees:
            raise SafekitError(f"hf:{name} cannot see pictures; pass --observe description")
        reader = _processor_class(config) if sees else transformers.AutoTokenizer
        processor = reader.from_pretrained(source, **hub)
        if not processor.chat_template:
            raise SafekitError(f"hf:{name} has no chat template; use an instruction-tuned model")
        loader = (
            transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        )
        placement.require_room(f"hf:{name}", loader, config)
        placing = placement.arguments(config)
        network, report = loader.from_pretrained(source, output_loading_info=True, **placing, **hub)
        require_weights(f"hf:{name}", report)
        if any(parameter.is_meta for parameter in network.parameters()):
            # accelerate would fetch those layers anew for every token.
            raise placement.too_large(f"hf:{name}", "some layers were left out of memory")
        network = (network if "device_map" in placing else network.to(placement.devices[0])).eval()
    tokenizer = processor.tokenizer if sees else processor
    if sees and hasattr(processor.image_processor, "do_image_splitting"):
        processor.image_processor.do_image_splitting = options.image_splitting
    return Loaded(network, processor, tokenizer, sees, _make_greedy(network, tokenizer))


def _processor_class(config: Any) -> Any:
    name = _WITH_VIDEO.get(config.model_type)
    return without_video(getattr(transformers, name)) if name else transformers.AutoProcessor


def without_video(processor_class: Any) -> Any:
    """safekit sends no video, and only that part of Qwen-VL's processor needs torchvision."""
    parts = staticmethod(lambda: ["image_processor", "tokenizer"])
    return type(processor_class.__name__, (processor_class,), {"get_attributes": parts})


def require_weights(name: str, report: dict[str, Any]) -> None:
    if missing := sorted(report["missing_keys"]):
        # transformers would fill them with random numbers, and say so only in its log.
        raise SafekitError(f"{name} lacks the weights {abridged(missing)}")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keeps transformers quiet, and turns its many kinds of error into one line."""
    log = transformers.logging
    verbosity = log.get_verbosity()
    log.set_verbosity_error()
    hook = log.set_tqdm_hook(_without_bar)
    try:
        yield
    except SafekitError:
        raise
    except Exception as error:
        cure = "; install safekit's `vision` extra" if "orchvision" in str(error) else ""
        raise SafekitError(f"cannot load {name}: {one_line(error)}{cure}") from None
    finally:
        log.set_verbosity(verbosity)
        log.set_tqdm_hook(hook)


def _without_bar(factory: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    return factory(*args, **{**kwargs, "disable": True})


def weights_digest(network: Any) -> str:
    """Tells two checkpoints under one name apart, from a sample of every tensor."""
    digest = hashlib.sha256()
    for parameter in network.parameters():
        flat = parameter.detach().flatten()
        digest.update(flat[:: max(1, len(flat) // 64)].float().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def _make_greedy(network: Any, tokenizer: Any) -> list[int]:
    """Drops the sampling and penalties that a checkpoint may ship with. Returns its stop tokens."""
    declared = network.generation_config.eos_token_id
    listed = declared if isinstance(declared, list) else [declared]
    stops = list(dict.fromkeys(t for t in (*listed, tokenizer.eos_token_id) if t is not None))
    if tokenizer.pad_token_id is None:
        tokenizer.pad_token_id = stops[0]
    tokenizer.padding_side = "left"
    network.generation_config = transformers.GenerationConfig(
        do_sample=False, eos_token_id=stops, pad_token_id=tokenizer.pad_token_id
    )
    return stops
