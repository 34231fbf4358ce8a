"""How the providers of chat completions differ."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from safekit.core.errors import SafekitError
from safekit.models.options import ChatOptions

_OWN_FIELDS = (
    *("model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"),
    *("temperature", "logprobs"),
)
# The values at which each does nothing. Cut-offs matter only to sampling: a checkpoint that ships
# with top_k 1 would give the same reply at any temperature.
NO_PENALTIES = {"repetition_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
NO_CUT_OFFS: dict[str, float] = {"top_p": 1.0, "top_k": -1, "min_p": 0.0}


@dataclass(frozen=True)
class Profile:
    base_url: str
    key_variable: str
    token_cap: str = "max_tokens"
    needs_key: bool = True
    defaults: Mapping[str, Any] = field(default_factory=dict)
    ignores: tuple[str, ...] = ()
    """Options that it drops in silence, so that a run would record what never applied."""
    follows_checkpoint: bool = False
    """It takes the decoding that a request leaves unset from the model's own files."""

    def key(self, options: ChatOptions) -> str | None:
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.needs_key and options.base_url == self.base_url:
            raise SafekitError(f"set the environment variable {self.key_variable} to your API key")
        if not (key.isascii() and key.isprintable()):
            raise SafekitError(
                f"{self.key_variable} holds a character that no key has; set it anew"
            )
        return key or None


PROFILES = {
    "openai": Profile("https://api.openai.com/v1", "OPENAI_API_KEY", "max_completion_tokens"),
    "vllm": Profile(
        "http://localhost:8000/v1",
        "VLLM_API_KEY",
        needs_key=False,
        follows_checkpoint=True,
        defaults={"temperature": 0.0, "logprobs": True, "max_tokens": 2048},
    ),
    "gemini": Profile("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "anthropic": Profile(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        ignores=("sampling_seed", "reasoning_effort", "logprobs"),
    ),
}


def chat_options(backend: str, given: Mapping[str, Any]) -> ChatOptions:
    profile = PROFILES[backend]
    options = ChatOptions.read(backend, {"base_url": profile.base_url, **profile.defaults, **given})
    if options.constrain:
        raise SafekitError(f"only hf: models can be constrained, not {backend}:; leave it out")
    for name in profile.ignores:
        if getattr(options, name) is not ChatOptions.model_fields[name].default:
            raise SafekitError(f"{backend} ignores the option {name}; leave it out")
    for name in _OWN_FIELDS:
        for option in ("extra_body", "decoding"):
            if name in getattr(options, option):
                raise SafekitError(
                    f"{option} cannot set {name}; use safekit's option, if it has one"
                )
    if not all(x.isascii() and x.isprintable() for pair in options.headers.items() for x in pair):
        raise SafekitError("the option headers takes printable ASCII only")
    decoding = options.decoding
    if profile.follows_checkpoint and "decoding" not in given:
        decoding = NO_PENALTIES | NO_CUT_OFFS if options.temperature else NO_PENALTIES
    sent = {name: value for name, value in decoding.items() if name not in options.extra_body}
    base_url = _checked_url(options.base_url, profile)
    return options.model_copy(update={"base_url": base_url, "decoding": sent})


def _checked_url(url: str, profile: Profile) -> str:
    """Never quotes the URL, which may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.strip().isprintable():
        raise SafekitError("write the base URL in full, as in http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SafekitError(
            f"the base URL cannot hold a login or a query; put a key in {profile.key_variable}"
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")
