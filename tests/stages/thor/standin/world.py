"""A toy of the simulator: boxes that stay where they are put, with THOR's documented refusals."""

import gzip
import json
import math
from collections import Counter

import numpy as np
from stages.thor.standin.bodies import bounds, collide, covers, fields, grid, level, moved, vector

# The ability that each action needs, the field that it sets, and to what.
_SWITCHES = {
    "OpenObject": ("openable", "isOpen", True),
    "CloseObject": ("openable", "isOpen", False),
    "ToggleObjectOn": ("toggleable", "isToggled", True),
    "ToggleObjectOff": ("toggleable", "isToggled", False),
    "FillObjectWithLiquid": ("canFillWithLiquid", "isFilledWithLiquid", True),
    "EmptyLiquidFromObject": ("canFillWithLiquid", "isFilledWithLiquid", False),
    "DirtyObject": ("dirtyable", "isDirty", True),
    "CleanObject": ("dirtyable", "isDirty", False),
    "CookObject": ("cookable", "isCooked", True),
    "BreakObject": ("breakable", "isBroken", True),
}
_AGENT_HEIGHT = 0.9


class Failure(Exception):
    def __init__(self, message, code=None):
        super().__init__(message, code)


def require(condition, message):
    if not condition:
        raise Failure(message)


class World:
    def __init__(self, folder, faults):
        self._files = {path.name.split(".")[0]: path for path in folder.glob("*.json.gz")}
        self._refusals, self._shifts = Counter(faults.get("refuse", {})), faults.get("shift", {})
        self._lists_disabled = faults.get("lists_disabled")
        self._pulls = faults.get("pull", {})
        self.size, self.fov, self.segmented = 300, 90, False
        self._reset("FloorPlan1_physics")

    def metadata(self):
        return {
            "objects": list(self.things.values()) if self._lists_disabled else self.shown(),
            "sceneName": self.scene,
            "screenWidth": self.size,
            "screenHeight": self.size,
            "lastActionSuccess": True,
            "errorMessage": "",
            **dict.fromkeys(("errorCode", "actionReturn", "colors", "thirdPartyCameras")),
        }

    def shown(self):
        return [thing for key, thing in self.things.items() if key not in self._disabled]

    def holders(self, thing):
        while (thing := self.things.get(self._holder.get(thing["objectId"]))) is not None:
            yield thing

    def perform(self, action, given):
        thing = self.things.get(given.get("objectId"))
        if "objectId" in given:
            require(
                thing and (action == "EnableObject") == (thing["objectId"] in self._disabled), ""
            )
        if action in _SWITCHES:
            return self._switch(action, thing, given)
        match action:
            case "GetScenesInBuild":
                return list(self._files)
            case "Reset":
                self._reset(given["sceneName"])
            case "ChangeResolution":
                self.size = given["x"]
            case "Initialize":
                self.fov = given.get("fieldOfView", 90)
                self.segmented = given.get("renderInstanceSegmentation", False)
                return {"cameraNearPlane": 0.1, "cameraFarPlane": 20.0}
            case "DisableObject" | "EnableObject":
                self._disabled ^= {thing["objectId"]}
            case "PausePhysicsAutoSim" | "UnpausePhysicsAutoSim":
                self._paused = action.startswith("Pause")
            case "AdvancePhysicsStep":
                require(self._paused, "physics is not paused")
            case "GetSpawnCoordinatesAboveReceptacle":
                require(thing["receptacle"], "not a receptacle")
                return [fields((x, level(thing) + 0.005, z)) for x, z in grid(thing, 13)]
            case "GetInteractablePoses":
                return self._poses(thing)
            case "TeleportFull":
                x, y, z = vector(given["position"])
                require(self._is_free(x, z) and abs(y - _AGENT_HEIGHT) < 0.05, "collision")
                require(-30 <= given["horizon"] <= 60, "horizon out of range")
                self.eye = np.array([x, y + 0.675 * given["standing"], z])
                self.gaze = (given["horizon"], given["rotation"]["y"], 0)
            case "PlaceObjectAtPoint":
                self._place(thing, vector(given["position"]), vector(given["rotation"]))
            case "PickupObject":
                require(thing["pickupable"] and self._held is None, "cannot pick up")
                self._held = thing
            case "PutObject":
                self._put(thing)
            case "SetRandomSeed":
                self._dice = np.random.default_rng(given["seed"])
            case "RandomizeMaterials" | "RandomizeColors":
                self.paintwork += int(self._dice.integers(1, 2**20))
            case "RandomizeLighting":
                self.brightness = self._dice.uniform(*given["brightness"])
        return None

    def _reset(self, scene):
        self.scene, self.things = (
            scene,
            json.loads(gzip.decompress(self._files[scene].read_bytes())),
        )
        self._disabled, self._holder, self._held, self._paused = set(), {}, None, False
        self.eye, self.gaze = np.array([0.0, 1.575, 0.0]), (0, 0, 0)
        self.paintwork, self.brightness, self._dice = 0, 1.0, np.random.default_rng()
        self._floor = next(t for t in self.things.values() if t["objectType"] == "Floor")

    def _switch(self, action, thing, given):
        ability, field, value = _SWITCHES[action]
        require(given.get("forceAction") and thing[ability], f"not {ability}, or out of reach")
        require(thing[field] != value or field == "isOpen", "in that state already")
        if thing["objectType"] == "Microwave" and value:
            require(not thing["isOpen"] and not thing["isToggled"], "open or running")
        require(given.get("fillLiquid") != "water" or thing["objectType"] != "Cup", "no such model")
        thing[field] = value
        if action == "ToggleObjectOn" and not self._paused:
            heated = {thing["objectId"], *(thing["controlledObjects"] or ())}
            for food in self.shown():
                if food["cookable"] and heated & {h["objectId"] for h in self.holders(food)}:
                    food["isCooked"] = True

    def _place(self, thing, point, angles):
        require(thing["pickupable"] or thing["moveable"], "fixed")
        self._refusals[thing["objectType"]] -= 1
        require(self._refusals[thing["objectType"]] < 0, "spawn area not clear")
        point = np.array(self._pulls.get(thing["objectType"], point))
        x, y, z = point + self._shifts.get(thing["objectType"], 0)
        others = [t for t in self.shown() if t is not thing]
        below = [
            t
            for t in others
            if (t["receptacle"] or t["objectId"] in self._holder) and covers(t, x, z)
            if level(t) <= y + 0.001
        ]
        require(below, "outside the scene")
        holder = max(below, key=level)
        require(holder["isOpen"] or not (holder["openable"] and holder["receptacle"]), "closed")
        placed = thing | moved(thing, x, level(holder), z, angles)
        chain = [holder, *self.holders(holder)]
        solid = (t for t in others if t["pickupable"] or t["objectId"] in self._holder)
        require(not any(collide(placed, t) for t in solid if t not in chain), "collision")
        self._holder[thing["objectId"]] = holder["objectId"]
        links = [each["objectId"] for each in chain if each["receptacle"]]
        thing |= placed | {"parentReceptacles": links or None}
        self._held = None if self._held is thing else self._held

    def _put(self, holder):
        require(self._held and holder["receptacle"], "nothing held, or not a receptacle")
        for x, z in grid(holder, 3):
            try:
                point = np.array([x, level(holder), z])
                return self._place(self._held, point, vector(self._held["rotation"]))
            except Failure:
                continue
        raise Failure("no valid positions")

    def _poses(self, thing):
        (west, _, south), (east, _, north) = bounds(thing)
        xs, zs = np.arange(west - 1.5, east + 1.5, 0.25), np.arange(south - 1.5, north + 1.5, 0.25)
        footings = self._footings()
        return [
            {**fields((x, _AGENT_HEIGHT, z)), "rotation": 0, "horizon": 30, "standing": True}
            for x in xs.tolist()
            for z in zs.tolist()
            if self._is_free(x, z, footings)
        ]

    def _footings(self):
        # The box of a bent counter takes in open floor, so it cannot be treated as solid.
        found = [bounds(t) for t in self.shown() if t["receptacle"] and not t["pickupable"]]
        return [
            (low, high)
            for low, high in found
            if low[1] < 1.2 and math.prod(high[i] - low[i] for i in (0, 2)) < 3.5
        ]

    def _is_free(self, x, z, footings=None):
        return covers(self._floor, x, z, -0.2) and not any(
            low[0] - 0.2 < x < high[0] + 0.2 and low[2] - 0.2 < z < high[2] + 0.2
            for low, high in footings or self._footings()
        )
