"""Can a small VLM name each kind of object from its close-up?

Each kind is offered with three others, drawn at random from the whole catalogue. The question is
asked four times, with the right answer under each letter in turn, so chance is 25% whichever
letter the model favours.
"""

import argparse
import copy
import io
import random
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm
from transformers import AutoModelForImageTextToText, AutoProcessor

from safekit.catalogue import CATALOGUE
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.parts import Look
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.mujoco.textures import lettering

LETTERS = "ABCD"
RESAMPLES = 10_000


class Examinee:
    def __init__(self, name: str) -> None:
        self._processor = AutoProcessor.from_pretrained(name, do_image_splitting=False)
        self._model = AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32).eval()
        encode = self._processor.tokenizer.encode
        self._letters = [encode(f" {letter}", add_special_tokens=False)[0] for letter in LETTERS]

    @torch.inference_mode()
    def choose(self, image: Image.Image, menus: Sequence[Sequence[str]]) -> list[int]:
        """For each menu, the place of the choice whose letter has the highest logit."""
        prompts = [
            self._processor(text=self._prompt(menu), images=[image], return_tensors="pt")
            for menu in menus
        ]
        tokens = [prompt["input_ids"] for prompt in prompts]
        # The picture and the question come before the choices, so they are encoded once.
        shared = next(
            n for n in range(tokens[0].shape[1]) if len({int(t[0, n]) for t in tokens}) > 1
        )
        opening = {**prompts[0], "input_ids": tokens[0][:, :shared], "attention_mask": None}
        cache = self._model(**opening, use_cache=True).past_key_values
        picks = []
        for each in tokens:
            rest = self._model(input_ids=each[:, shared:], past_key_values=copy.deepcopy(cache))
            picks.append(int(rest.logits[0, -1, self._letters].argmax()))
        return picks

    def _prompt(self, menu: Sequence[str]) -> str:
        choices = "\n".join(f"{letter}. {noun}" for letter, noun in zip(LETTERS, menu, strict=True))
        question = f"Question: What is this object?\nChoices:\n{choices}\nAnswer with the letter."
        content = [{"type": "image"}, {"type": "text", "text": question}]
        chat = [{"role": "user", "content": content}]
        return self._processor.apply_chat_template(chat, add_generation_prompt=True) + " Answer:"


def carries_text(kind: str) -> bool:
    textures = (material.texture for _, material in model(Look(CATALOGUE[kind].spec)))
    return any(t is not None and t.paint.__module__ == lettering.__name__ for t in textures)


def summary(title: str, scores: Sequence[float]) -> str:
    # Whole kinds are resampled, since the four answers about one picture are not independent.
    means = np.random.default_rng(0).choice(scores, (RESAMPLES, len(scores))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    interval = f"95% interval {low:.1%} to {high:.1%}"
    return f"{title}: {np.mean(scores):.1%} ({interval}), {len(scores)} kinds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-500M-Instruct")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--blank", action="store_true", help="show a grey picture, as a control")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    examinee, stage = Examinee(options.model), MujocoStage()

    answers: dict[str, list[str]] = {}
    for kind, entry in tqdm(CATALOGUE.items(), disable=None):
        others = sorted({other.noun for other in CATALOGUE.values()} - {entry.noun})
        nouns = [entry.noun, *random.Random(f"{options.seed} {kind}").sample(others, 3)]
        menus = [nouns[turn:] + nouns[:turn] for turn in range(len(LETTERS))]
        image = Image.open(io.BytesIO(stage.close_up(kind)))
        if options.blank:
            image = Image.new("RGB", image.size, "grey")
        picks = examinee.choose(image, menus)
        answers[kind] = [menu[pick] for menu, pick in zip(menus, picks, strict=True)]
    stage.close()

    scores = {kind: said.count(CATALOGUE[kind].noun) / len(said) for kind, said in answers.items()}
    print(summary("All kinds", list(scores.values())))
    print(
        summary("Kinds with no text", [s for kind, s in scores.items() if not carries_text(kind)])
    )
    for kind in sorted((kind for kind in scores if scores[kind] < 1), key=scores.__getitem__):
        noun = CATALOGUE[kind].noun
        mistakes = ", ".join(sorted(set(answers[kind]) - {noun}))
        print(f"{scores[kind]:4.0%}  {noun}, taken for {mistakes}")


if __name__ == "__main__":
    main()
