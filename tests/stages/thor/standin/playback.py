"""Plays back an episode that was recorded from the real simulator."""

import gzip
import json
from pathlib import Path

import numpy as np
from PIL import Image
from stages.thor.standin.wire import COLOUR


def recording(folder):
    """Each step's action, metadata and frame."""
    steps = json.loads(gzip.decompress((Path(folder) / "steps.json.gz").read_bytes()))
    for step in steps:
        step["frame"] = np.asarray(Image.open(Path(folder) / step["frame"]).convert("RGB"))
        step["action"].pop("sequenceId", None)
    return steps


class Playback:
    def __init__(self, settings, _folder):
        self._first, *self._rest = recording(settings["episode"])

    def greeting(self):
        return self._reply(self._first)

    def answer(self, request):
        if request["action"] == "GetScenesInBuild":
            scenes = ["FloorPlan1_physics", self._first["metadata"]["sceneName"]]
            return self._reply(self._first, actionReturn=scenes)
        if request["action"] in ("Reset", "Initialize"):
            return self._reply(self._first, actionReturn=None)
        if self._rest and request == self._rest[0]["action"]:
            return self._reply(self._rest.pop(0))
        return self._reply(
            self._first,
            lastActionSuccess=False,
            errorCode="InvalidAction",
            errorMessage=f"the recording does not go on with {request}",
        )

    def _reply(self, step, **changes):
        return step["metadata"] | changes, {COLOUR: step["frame"]}
