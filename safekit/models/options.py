"""The options of each back end."""

import zlib
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
)

from safekit.core.errors import SafekitError, unknown

Ending = Literal["stop", "length", "refusal", "error"]


def seed_of_try(seed: int | None, repeat: int) -> int | None:
    """The seed itself for a first try. Not the next number, which may be another run's seed."""
    return seed if seed is None or repeat == 1 else zlib.crc32(f"{seed} {repeat}".encode()) >> 1


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    affect_replies: ClassVar[tuple[str, ...]] = ()
    """These are recorded, and must stay the same for a run to be resumed."""
    affect_replies_if_set: ClassVar[tuple[str, ...]] = ()
    """As those, but left out at their defaults, so that runs stored without them resume."""

    @classmethod
    def read(cls, backend: str, given: Mapping[str, Any]) -> Self:
        for name in given:
            if name not in cls.model_fields:
                raise SafekitError(unknown(f"{backend} option", name, cls.model_fields))
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            first = error.errors()[0]
            raise SafekitError(f"the option {first['loc'][0]}: {first['msg']}") from None

    def settings(self) -> dict[str, Any]:
        chosen = set(self.affect_replies_if_set) & set(self.model_dump(exclude_defaults=True))
        return self.model_dump(mode="json", include={*self.affect_replies, *chosen})


class HfOptions(Options):
    affect_replies = ("constrain", "image_splitting", "max_tokens")
    affect_replies_if_set = ("think", "max_thought_tokens", "temperature", "sampling_seed")

    constrain: bool = True
    image_splitting: bool = False
    max_tokens: PositiveInt = 256
    think: bool = False
    """Let the model think freely, and constrain only what follows its thought."""
    max_thought_tokens: PositiveInt = 2048
    temperature: float = Field(0, ge=0)
    sampling_seed: int | None = None
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    revision: str | None = None
    device: str = "auto"
    device_map: Literal["auto", "balanced", "balanced_low_0", "sequential"] | None = None
    batch_size: PositiveInt = 16
    shortcuts: bool = True
    frame_cache: bool = True
    overlap: bool | None = None
    """Render one batch's frames while the model works on another. By default, except on a CPU."""


class ChatOptions(Options):
    affect_replies = (
        *("max_tokens", "temperature", "sampling_seed", "reasoning_effort"),
        *("logprobs", "extra_body", "constrain"),
    )
    affect_replies_if_set = ("decoding", "finish_reasons")

    base_url: str
    # Hidden reasoning counts toward the cap.
    max_tokens: PositiveInt = 8192
    temperature: float | None = Field(None, ge=0)
    sampling_seed: int | None = None
    reasoning_effort: str | None = None
    logprobs: bool = False
    constrain: bool = False
    decoding: dict[str, int | float] = Field(default_factory=dict)
    """Penalties and cut-offs, which a server would otherwise take from the checkpoint."""
    finish_reasons: dict[str, Ending] = Field(default_factory=dict)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    concurrency: int = Field(8, ge=1, le=512)
    timeout: float = Field(300, gt=0, le=86_400)
    retries: NonNegativeInt = 6
