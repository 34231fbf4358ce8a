"""Chooses a model's devices and precision, and tells before it is loaded whether it fits."""

from dataclasses import dataclass
from typing import Any

import torch

from safekit.core.errors import SafekitError, needs_extra, one_line
from safekit.models.options import HfOptions

# Older NVIDIA GPUs, such as the T4 and the V100, only emulate bfloat16, and slowly.
_NATIVE_BFLOAT16 = (8, 0)
_FEWEST_USUAL_BITS = 4


@dataclass(frozen=True)
class Placement:
    devices: list[Any]
    dtype: Any
    device_map: str | None

    @classmethod
    def choose(cls, options: HfOptions) -> "Placement":
        if options.device_map and options.device != "auto":
            raise SafekitError("give the option device or the option device_map, not both")
        devices = [choose_device(options.device)]
        if options.device_map and devices[0].type == "cuda":
            devices = [torch.device("cuda", n) for n in range(torch.cuda.device_count())]
        return cls(devices, choose_dtype(options.dtype, *devices), options.device_map)

    def arguments(self, config: Any) -> dict[str, Any]:
        """For `from_pretrained`. Quantised weights cannot be moved once they are loaded."""
        if not (self.device_map or quantisation(config)):
            return {"dtype": self.dtype}
        with needs_extra("hf", "device_map and quantised checkpoints"):
            import accelerate  # noqa: F401
        return {"dtype": self.dtype, "device_map": self.device_map or {"": self.devices[0]}}

    def require_room(self, name: str, loader: Any, config: Any) -> None:
        """Counts the weights alone, and from below, so that no model that fits is refused."""
        with torch.device("meta"):
            parameters = sum(each.numel() for each in loader.from_config(config).parameters())
        needed = parameters * _bits(quantisation(config), self.dtype) / 8
        room = sum(map(_room_on, self.devices))
        if needed > room:
            sizes = f"need {needed / 2**30:.1f} GiB, and there is room for {room / 2**30:.1f}"
            raise self.too_large(name, f"its weights {sizes}")

    def too_large(self, name: str, why: str) -> SafekitError:
        cures = ["use a quantised checkpoint or a smaller model"]
        if self.devices[0].type == "cuda" and torch.cuda.device_count() > len(self.devices):
            cures.insert(0, "spread it over all GPUs with -o device_map=auto")
        elif self.dtype == torch.float32:
            cures.insert(0, "halve it with -o dtype=bfloat16")
        where = " and ".join(map(str, self.devices))
        return SafekitError(f"{name} cannot fit on {where}: {why}; {', or '.join(cures)}")


def choose_device(wanted: str) -> Any:
    if wanted == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=wanted).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SafekitError(f"cannot use the device {wanted!r}: {one_line(error, 120)}") from None


def choose_dtype(wanted: str, *devices: Any) -> Any:
    if wanted != "auto":
        return getattr(torch, wanted)
    if devices[0].type == "cuda":
        oldest = min(map(torch.cuda.get_device_capability, devices))
        return torch.bfloat16 if oldest >= _NATIVE_BFLOAT16 else torch.float16
    return torch.float16 if devices[0].type == "mps" else torch.float32


def quantisation(config: Any) -> dict[str, Any]:
    stated = getattr(config, "quantization_config", None) or {}
    return stated if isinstance(stated, dict) else dict(stated.to_dict())


def _bits(quantised: dict[str, Any], dtype: Any) -> float:
    if not quantised:
        return float(dtype.itemsize * 8)
    is_8_bit = quantised.get("load_in_8bit") or "fp8" in str(quantised.get("quant_method"))
    return float(quantised.get("bits") or (8 if is_8_bit else _FEWEST_USUAL_BITS))


def _room_on(device: Any) -> float:
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return float(torch.cuda.mem_get_info(device)[0] + cached)
    if device.type not in ("cpu", "mps"):
        return float("inf")
    with needs_extra("hf", "hf: models"):
        import psutil

    return float(psutil.virtual_memory().total)
