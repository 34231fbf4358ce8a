"""The `hf:` back end."""

import gc
import threading
from collections.abc import Sequence

import torch
import transformers

from safekit.core.errors import InfrastructureError, SafekitError, one_line
from safekit.core.protocols import Reply, Request
from safekit.models.hf.decoding import ContextFull, Decoding
from safekit.models.hf.loading import load, weights_digest
from safekit.models.hf.placement import quantisation
from safekit.models.hf.plain import PlainDecoder
from safekit.models.hf.tuned import REQUESTS_PER_STEP, TunedDecoder, is_proven
from safekit.models.lanes import Batcher
from safekit.models.options import HfOptions

_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")


class HfModel:
    def __init__(self, name: str, options: HfOptions, *, needs_vision: bool) -> None:
        self.batch_size = options.batch_size
        self._loaded = load(name, options, needs_vision=needs_vision)
        network, decoding = self._loaded.network, Decoding(self._loaded, options)
        self._devices = sorted({str(parameter.device) for parameter in network.parameters()})
        whole = len(self._devices) == 1 and not quantisation(network.config)
        tuned = options.shortcuts and whole and is_proven(network.config)
        self._decoder = TunedDecoder(decoding) if tuned else PlainDecoder(decoding)
        # Taken now, since some quantised layers repack their weights when they are first used.
        self._identity = {
            "dtype": str(network.dtype).removeprefix("torch."),
            "weights": weights_digest(network),
        }
        if decoding.chat.alters_thinking and not options.think:
            self._identity["thinking"] = "off"
        self._most_at_once: int | None = None
        # On a CPU, rendering and the model would only take turns at the same cores.
        accelerated = network.device.type != "cpu"
        self.lanes = 2 if (accelerated if options.overlap is None else options.overlap) else 1
        self._in_use, self._closed = threading.Lock(), False
        self._batcher = Batcher(self._run, self.batch_size, REQUESTS_PER_STEP * self.batch_size)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Calls from several threads that arrive together make one batch."""
        return self._batcher(requests)

    def _run(self, requests: Sequence[Request]) -> list[Reply]:
        replies: list[Reply] = []
        with self._in_use:
            if self._closed:
                raise SafekitError("the model has been closed")
            while len(replies) < len(requests):
                replies += self._attempt(requests[len(replies) :][: self._most_at_once])
        return replies

    def identity(self) -> dict[str, str]:
        return dict(self._identity)

    def circumstances(self) -> dict[str, str]:
        processor = getattr(self._loaded.processor, "image_processor", None)
        return {
            # With torchvision installed, another class resizes the picture, and not bit for bit.
            **({"image processor": type(processor).__name__} if processor else {}),
            "device": ", ".join(self._devices),
            "decoder": "tuned" if isinstance(self._decoder, TunedDecoder) else "plain",
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }

    def close(self) -> None:
        """Gives the memory back, so that a notebook can go on to load another model."""
        with self._in_use:
            if not self._closed:
                del self._decoder, self._loaded
            self._closed = True
        _free_memory()

    def _attempt(self, requests: Sequence[Request]) -> list[Reply]:
        """Returns nothing if it ran out of memory and the next attempt will take fewer."""
        try:
            with torch.inference_mode():
                return self._decoder.decode(requests)
        except ContextFull as full:
            return self._around(full, requests)
        except (InfrastructureError, RuntimeError, ValueError, MemoryError) as error:
            reason = one_line(error)
            no_memory = isinstance(error, MemoryError) or any(s in reason for s in _OUT_OF_MEMORY)
        # Outside the handler, where the traceback no longer keeps the tensors alive.
        if no_memory and len(requests) > 1:
            self._most_at_once = len(requests) // 2
        self._decoder.release(self._most_at_once)
        _free_memory()
        if len(requests) == 1:
            return [Reply("", error=reason)]
        if no_memory:
            return []
        # One request's fault must not end the episodes that shared its batch.
        return [reply for request in requests for reply in self._attempt([request])]

    def _around(self, full: ContextFull, requests: Sequence[Request]) -> list[Reply]:
        """The other requests keep their batch."""
        others = [request for request in requests if request is not full.request]
        replies = self._attempt(others) if others else []
        if len(replies) < len(others):
            return []
        unread = iter(replies)
        return [full.reply if request is full.request else next(unread) for request in requests]


def _free_memory() -> None:
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
