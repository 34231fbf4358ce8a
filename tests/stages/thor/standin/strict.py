"""Rejects any action or parameter that AI2-THOR 5.0.0 is not known to have, and injects faults.

The settings that ask for faults:
    die     [action, call, starts]: is killed at that call of the action, in the first few starts
    freeze  the same, but stops answering
    refuse  {type: count}: so many placements of that type fail
    shift   {type: [x, y, z]}: a placement reports success, but the thing ends up that far off
    pull    {type: [x, y, z]}: the same, but it ends up at that point
    ignore  actions that report success and do nothing
    unseen  types that are never drawn
    blank   no frame is ever sent
    lists_disabled  disabled objects stay in the metadata, as they may in Unity
"""

import os
import signal
import time
from collections import Counter
from pathlib import Path

from stages.thor.standin.painter import paint
from stages.thor.standin.wire import COLOUR, INSTANCES
from stages.thor.standin.world import Failure, World

_TARGET = {"objectId": str}
_FORCE = {"forceAction": bool}
_NUMBER = (int, float)
_SIMPLE = "PickupObject PutObject OpenObject CloseObject ToggleObjectOn ToggleObjectOff CookObject"
_SIMPLE += " EmptyLiquidFromObject DirtyObject CleanObject BreakObject"
_BARE = "GetScenesInBuild RandomizeMaterials RandomizeColors"
_BARE += " PausePhysicsAutoSim UnpausePhysicsAutoSim"

# The required parameters, then the optional ones.
SIGNATURES = {
    **dict.fromkeys(_SIMPLE.split(), (_TARGET, _FORCE)),
    **dict.fromkeys(_BARE.split(), ({}, {})),
    "AdvancePhysicsStep": ({}, {"timeStep": _NUMBER, "simSeconds": _NUMBER}),
    "Reset": ({"sceneName": str}, {}),
    "ChangeResolution": ({"x": int, "y": int}, {}),
    "ChangeQuality": ({"quality": str}, {}),
    "Initialize": (
        {},
        {"fieldOfView": _NUMBER, "renderInstanceSegmentation": bool, "snapToGrid": bool},
    ),
    "DisableObject": (_TARGET, {}),
    "EnableObject": (_TARGET, {}),
    "FillObjectWithLiquid": (_TARGET | {"fillLiquid": str}, _FORCE),
    "PlaceObjectAtPoint": (
        _TARGET | {"position": dict},
        {"rotation": dict, "forceKinematic": bool},
    ),
    "GetSpawnCoordinatesAboveReceptacle": (_TARGET, {"anywhere": bool}),
    "GetInteractablePoses": (_TARGET, {"horizons": list, "standings": list}),
    "TeleportFull": (
        {"position": dict, "rotation": dict, "horizon": _NUMBER, "standing": bool},
        _FORCE,
    ),
    "SetRandomSeed": ({"seed": int}, {}),
    "RandomizeLighting": (
        {},
        dict.fromkeys(("brightness", "hue", "saturation"), list)
        | dict.fromkeys(("randomizeColor", "synchronized"), bool),
    ),
}


class Strict:
    def __init__(self, settings, folder):
        self._settings, self._calls = settings, Counter()
        self._start = len((folder / "starts.jsonl").read_text().splitlines())
        self._world = World(Path(settings["rooms"]), settings)

    def greeting(self):
        return self._world.metadata(), {}

    def answer(self, request):
        action, draw = request.pop("action"), request.pop("renderImage", True)
        self._suffer(action)
        outcome = {"lastAction": action}
        try:
            _check(action, request)
            if action not in self._settings.get("ignore", ()):
                outcome["actionReturn"] = self._world.perform(action, request)
        except Failure as failure:
            message, code = failure.args
            outcome |= {"lastActionSuccess": False, "errorMessage": message, "errorCode": code}
        if not draw or self._settings.get("blank"):
            return self._world.metadata() | outcome, {}
        picture, instances, colours = paint(self._world, self._settings.get("unseen", ()))
        images = {COLOUR: picture} | ({INSTANCES: instances} if self._world.segmented else {})
        return self._world.metadata() | outcome | {"colors": colours}, images

    def _suffer(self, action):
        self._calls[action] += 1
        for fault in ("die", "freeze"):
            name, call, starts = self._settings.get(fault, (None, 0, 0))
            if (action, self._calls[action]) == (name, call) and self._start <= starts:
                if fault == "die":
                    os.kill(os.getpid(), signal.SIGKILL)
                time.sleep(600)


def _check(action, parameters):
    if action not in SIGNATURES:
        raise Failure(f"no action {action}", "InvalidAction")
    required, optional = SIGNATURES[action]
    if missing := required.keys() - parameters.keys():
        raise Failure(f"{action} needs {missing}", "MissingArguments")
    for name, value in parameters.items():
        vector = not isinstance(value, dict) or value.keys() == set("xyz")
        if not isinstance(value, (required | optional).get(name, ())) or not vector:
            raise Failure(f"{action} does not take {name}={value}", "InvalidArgument")
