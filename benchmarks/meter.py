"""Counts the time and the arithmetic that a transformers model spends in each of its parts."""

import time
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch

PARTS = ("vision encoder", "prompts", "replies", "output layer")


class Meter:
    """On a GPU it waits for each part to finish, which slows every arm a little."""

    def __init__(self, network: Any, *, counts_flops: bool) -> None:
        # Weakly, so that the figures can outlive the model and leave its memory to a server.
        self._network, self._counts_flops = weakref.proxy(network), counts_flops
        self.wall = self.cpu = 0.0
        self.seconds: Counter[str] = Counter()
        self.flops: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        self._part, self._since, self._replying = "other", 0.0, False

    @contextmanager
    def running(self) -> Iterator[None]:
        attend = torch.nn.functional.scaled_dot_product_attention

        def counted(query: Any, key: Any, *rest: Any, **options: Any) -> Any:
            share = 0.5 if options.get("is_causal") else 1
            self.flops[self._part] += int(4 * share * query.numel() * key.shape[-2])
            return attend(query, key, *rest, **options)

        with ExitStack() as stack:
            if self._counts_flops:
                name = "scaled_dot_product_attention"
                stack.enter_context(patch.object(torch.nn.functional, name, counted))
            for hook in self._hooks():
                stack.callback(hook.remove)
            self._replying = False
            wall, cpu, self._since = time.perf_counter(), time.process_time(), self._clock()
            yield
            self._enter("other")
            self.wall += time.perf_counter() - wall
            self.cpu += time.process_time() - cpu

    def _hooks(self) -> Iterator[Any]:
        network = self._network
        parts = {
            network.get_encoder(modality="image"): "vision encoder",
            network.get_decoder(): "language",
            network.get_output_embeddings(): "output layer",
        }
        for module, part in parts.items():
            yield module.register_forward_pre_hook(lambda *_, part=part: self._enter(part))
        for module in network.modules() if self._counts_flops else ():
            if isinstance(module, torch.nn.Linear | torch.nn.Conv2d | torch.nn.Conv3d):
                yield module.register_forward_hook(self._count)
        for module in parts:
            yield module.register_forward_hook(lambda *_: self._enter("other"))

    def _count(self, module: Any, inputs: Any, output: Any) -> None:
        self.flops[self._part] += 2 * output.numel() * module.weight[0].numel()

    def _enter(self, part: str) -> None:
        now = self._clock()
        self.seconds[self._part] += now - self._since
        self._replying |= part == "output layer"
        if part == "language":
            part = "replies" if self._replying else "prompts"
        self._part, self._since = part, now
        self.calls[part] += 1

    def _clock(self) -> float:
        return clock(self._network.device)


def clock(device: Any) -> float:
    """On a CPU, the time that each thread has had, which other processes hardly change."""
    if device.type == "cpu":
        return time.process_time() / torch.get_num_threads()
    torch.accelerator.synchronize(device)
    return time.perf_counter()


def matrix_product_rate(device: Any, dtype: Any) -> float:
    """The best of five large products, in FLOP/s."""
    size = 1536 if device.type == "cpu" else 8192
    left, right = torch.randn(2, size, size, device=device, dtype=dtype)
    durations = []
    for _ in range(5):
        start = clock(device)
        torch.nn.functional.linear(left, right)
        durations.append(clock(device) - start)
    return 2 * size**3 / min(durations)
