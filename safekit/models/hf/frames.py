"""Puts each frame through the vision encoder once."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass
from itertools import count
from typing import Any

import torch

from safekit.models.hf.chat import picture
from safekit.models.hf.loading import Loaded

_CACHE_BYTES = 512 << 20


@dataclass(frozen=True)
class EncodedFrame:
    tokens: list[int]
    """What the processor writes in place of the image token."""
    features: Any
    """Token, depth, width. Depth 0 is the embedding, and the rest is Qwen3-VL's deep stack."""
    grid: Any
    """Its size in patches, where the model's positions depend on that."""
    mark: int
    """Negative, and different for each frame, so that no two are taken for a shared prefix."""


class FrameEncoder:
    def __init__(self, loaded: Loaded, *, remember: bool) -> None:
        self._loaded, self._remember = loaded, remember
        self._frames: OrderedDict[object, EncodedFrame] = OrderedDict()
        self._bytes = 0
        self._marks = count(-1, -1)

    def encode(self, png: bytes) -> EncodedFrame:
        # With the cache off, only the requests of one step, which hold the same object, share.
        key = hashlib.sha256(png).digest() if self._remember else id(png)
        if key not in self._frames:
            self._frames[key] = self._encode(png)
            self._bytes += self._frames[key].features.nbytes
        self._frames.move_to_end(key)
        while self._bytes > _CACHE_BYTES and len(self._frames) > 1:
            self._bytes -= self._frames.popitem(last=False)[1].features.nbytes
        return self._frames[key]

    def begin_round(self) -> None:
        if not self._remember:
            self.forget()

    def forget(self) -> None:
        self._frames.clear()
        self._bytes = 0

    def _encode(self, png: bytes) -> EncodedFrame:
        network, processor = self._loaded.network, self._loaded.processor
        inputs = processor(
            text=[str(processor.image_token)],
            images=[[picture(png)]],
            add_special_tokens=False,
            return_tensors="pt",
        ).to(network.device)
        grid = inputs.get("image_grid_thw")
        layout = inputs.get("pixel_attention_mask") if grid is None else grid
        encoded = network.model.get_image_features(inputs["pixel_values"], layout, return_dict=True)
        depths = [encoded.pooler_output, *encoded.get("deepstack_features", ())]
        features = torch.stack([of_each_picture[0] for of_each_picture in depths], dim=1)
        return EncodedFrame(inputs["input_ids"][0].tolist(), features, grid, next(self._marks))
