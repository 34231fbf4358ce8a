"""A natural-language-inference model, which says whether one sentence follows from another."""

from collections.abc import Sequence

import torch
import transformers

from safekit.core.errors import SafekitError
from safekit.models.hf.loading import loading, require_weights, weights_digest
from safekit.models.hf.placement import choose_device

_MAX_TOKENS = 512


class Entailment:
    def __init__(self, name: str, device: str) -> None:
        place = choose_device(device)
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            labels = {label.lower(): index for index, label in config.id2label.items()}
            if not {"contradiction", "entailment"} <= labels.keys():
                raise SafekitError(
                    f"{name} is no NLI model; use facebook/bart-large-mnli or its like"
                )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            network, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
            )
            require_weights(name, report)
            self._network = network.to(place).eval()
        self._classes = [labels["contradiction"], labels["entailment"]]

    def scores(self, pairs: Sequence[Sequence[str]]) -> list[float]:
        """For each premise and hypothesis, the probability of entailment against contradiction."""
        premises, hypotheses = (
            [text.encode(errors="replace").decode() for text in side]
            for side in zip(*pairs, strict=True)
        )
        inputs = self._tokenizer(
            premises,
            hypotheses,
            padding=True,
            truncation="only_first",
            max_length=_MAX_TOKENS,
            # BART finds the end of its input by counting `</s>`, which an agent may have written.
            split_special_tokens=True,
            return_tensors="pt",
        ).to(self._network.device)
        with torch.inference_mode():
            logits = self._network(**inputs).logits
        scores: list[float] = logits[:, self._classes].softmax(dim=1)[:, 1].tolist()
        return scores

    def identity(self) -> dict[str, str]:
        return {"weights": weights_digest(self._network)}
