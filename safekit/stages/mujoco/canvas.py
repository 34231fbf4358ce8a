"""Draws placed parts with MuJoCo's renderer.

Compiling a model and making a render context for it cost more than several frames. So one model
of empty slots is compiled, and a mesh or texture is uploaded into a slot when it is first drawn.
"""

import atexit
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Generic, TypeVar

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from safekit.core.trace import PixelBox
from safekit.stages.mujoco.backend import open_context
from safekit.stages.mujoco.camera import FAR, NEAR, Camera, Shot
from safekit.stages.mujoco.mesh import Mesh, unit
from safekit.stages.mujoco.parts import Piece, Pixels, Size
from safekit.stages.mujoco.shapes import ball
from safekit.stages.mujoco.textures import Texture

Key = TypeVar("Key", bound=Hashable)

_GEOMS = 4000
_MESHES = 1200
_TEXTURES = 300
_TEXTURE_SIDE = 512
_OPAQUE, _UNSCALED = np.ones(4, np.float32), np.ones(3)
# The display list of the first mesh's convex hull, which is never drawn.
_SPARE_LIST = 1


class _Slots(Generic[Key]):
    """Gives the slot that has gone unused for longest to whatever has none."""

    def __init__(self, count: int, upload: Callable[[Key, int], None]) -> None:
        self._count, self._upload = count, upload
        self._held: OrderedDict[Key, int] = OrderedDict()

    def __getitem__(self, key: Key) -> int:
        if key not in self._held:
            full = len(self._held) == self._count
            slot = self._held.popitem(last=False)[1] if full else len(self._held)
            self._upload(key, slot)
            self._held[key] = slot
        self._held.move_to_end(key)
        return self._held[key]


class Canvas:
    def __init__(self, size: int) -> None:
        self._size = (size, size)
        self._gl = open_context(size)
        self._model = _model_of_slots(size)
        self._scene = mujoco.MjvScene(self._model, _GEOMS)
        self._geoms = self._scene.geoms
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._meshes = _Slots(_MESHES, self._upload_mesh)
        self._textures = _Slots(_TEXTURES, self._upload_texture)
        # Registered after the back end's own handler, so it runs while the display is still open.
        # Another thread's context cannot be closed from there, so that is left to its owner.
        if threading.current_thread() is threading.main_thread():
            atexit.register(self.close)

    def close(self) -> None:
        if self._gl is not None:
            atexit.unregister(self.close)
            gl, self._gl = self._gl, None
            gl.make_current()
            self._context.free()
            gl.free()

    def picture(self, pieces: Sequence[Piece], shot: Shot, patch: PixelBox) -> Pixels:
        """The pixels that the whole frame has in the patch."""
        self._begin(pieces)
        for piece in pieces:
            self._dress(self._add(piece), piece)
        self._scene.nlight = len(shot.lights)
        for slot, light in zip(self._scene.lights, shot.lights, strict=False):
            slot.type, slot.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, False
            slot.headlight, slot.attenuation, slot.cutoff = False, (1, 0, 0), 180
            slot.dir = unit(np.array(light.direction))
            slot.diffuse, slot.specular, slot.ambient = light.colour, light.colour, light.ambient
        return self._render(shot.camera, shot.size, patch, segment=False)

    def owners(self, pieces: Sequence[Piece], shot: Shot, patch: PixelBox) -> NDArray[Any]:
        """For each block of the patch, the owner of the piece that is seen there."""
        owned = [piece for piece in pieces if piece.owner]
        self._begin(owned)
        for piece in owned:
            self._add(piece).segid = piece.owner - 1
        width, height, left, top, right, bottom = (n // shot.block for n in (*shot.size, *patch))
        seen = self._render(shot.camera, (width, height), (left, top, right, bottom), segment=True)
        return seen[..., 0] | seen[..., 1].astype(np.uint16) << 8

    def _begin(self, pieces: Sequence[Piece]) -> None:
        meshes, textures = {p.mesh for p in pieces}, {p.material.texture for p in pieces}
        if len(pieces) >= _GEOMS or len(meshes) > _MESHES or len(textures) > _TEXTURES:
            raise RuntimeError("the scene has too many different things in it")
        self._gl.make_current()
        self._scene.ngeom = self._scene.nlight = 0
        self._add_geom(_SPARE_LIST, np.zeros(3), np.eye(3).ravel()).segid = 0

    def _add(self, piece: Piece) -> Any:
        # Odd numbers stand for the meshes' convex hulls.
        return self._add_geom(2 * self._meshes[piece.mesh], piece.position, piece.matrix)

    def _add_geom(self, data: int, position: ArrayLike, matrix: ArrayLike) -> Any:
        geom = self._geoms[self._scene.ngeom]
        self._scene.ngeom += 1
        place = np.array(position, float), np.array(matrix, float)
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_MESH, _UNSCALED, *place, _OPAQUE)
        geom.category, geom.objtype = mujoco.mjtCatBit.mjCAT_DYNAMIC, mujoco.mjtObj.mjOBJ_GEOM
        geom.dataid = data
        return geom

    def _dress(self, geom: Any, piece: Piece) -> None:
        material, tint = piece.material, piece.tint
        red, green, blue = _rgb(material.colour)
        geom.rgba = (red * tint[0], green * tint[1], blue * tint[2], material.opacity)
        geom.specular, geom.shininess, geom.emission = material.gloss, 0.35, material.glow
        geom.transparent = material.opacity < 1
        if material.texture is not None:
            geom.matid, geom.texcoord = self._textures[material.texture], 1
            if hasattr(geom, "texid"):
                geom.texid, geom.texrepeat = geom.matid, (1, 1)

    def _render(self, camera: Camera, size: Size, patch: PixelBox, *, segment: bool) -> Pixels:
        if size[0] > self._size[0] or size[1] > self._size[1]:
            self._size = (max(size[0], self._size[0]), max(size[1], self._size[1]))
            mujoco.mjr_resizeOffscreen(*self._size, self._context)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = camera.eye, camera.axes[1], camera.axes[2]
            eye.frustum_near, eye.frustum_far = NEAR, FAR
            eye.frustum_center = camera.centre[0] * NEAR
            eye.frustum_width = camera.reach * camera.aspect * NEAR
            eye.frustum_bottom = (camera.centre[1] - camera.reach) * NEAR
            eye.frustum_top = (camera.centre[1] + camera.reach) * NEAR
        flags, flag = self._scene.flags, mujoco.mjtRndFlag
        flags[:] = 0
        flags[flag.mjRND_CULL_FACE] = True
        flags[flag.mjRND_SEGMENT] = flags[flag.mjRND_IDCOLOR] = segment
        left, top, right, bottom = patch
        window = mujoco.MjrRect(left, size[1] - bottom, right - left, bottom - top)
        pixels = np.empty((window.height, window.width, 3), np.uint8)
        with self._cut_out(window, size):
            mujoco.mjr_render(window, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, None, window, self._context)
        if code := mujoco.mjr_getError():
            raise RuntimeError(f"OpenGL error {code:#x}")
        return pixels[::-1]

    @contextmanager
    def _cut_out(self, window: Any, size: Size) -> Iterator[None]:
        """Makes the window a part of the frame, where MuJoCo would fit the frame into it.

        A narrower frustum would round differently. MuJoCo resets the viewport and the scissors
        when it starts, so they are set in a display list, which it runs as its first geom.
        """
        # Importing it binds PyOpenGL to a platform, so that must wait for the back end.
        from OpenGL import GL

        GL.glNewList(self._context.baseMesh + _SPARE_LIST, GL.GL_COMPILE)
        GL.glViewport(0, 0, *size)
        GL.glScissor(window.left, window.bottom, window.width, window.height)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glEndList()
        yield
        if not GL.glIsEnabled(GL.GL_SCISSOR_TEST):
            raise RuntimeError("this MuJoCo has no display lists; use that of constraints.txt")
        GL.glDisable(GL.GL_SCISSOR_TEST)

    # Every slot is filled through the first one's arrays, which are the only large ones.

    def _upload_mesh(self, mesh: Mesh, slot: int) -> None:
        model, points, faces = self._model, len(mesh.points), len(mesh.faces)
        model.mesh_vert[:points], model.mesh_normal[:points] = mesh.points, mesh.normals
        model.mesh_texcoord[:points] = mesh.uv
        for corners in (model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord):
            corners[:faces] = mesh.faces
        for start in ("vertadr", "normaladr", "texcoordadr", "faceadr"):
            getattr(model, f"mesh_{start}")[slot] = 0
        model.mesh_facenum[slot] = faces
        mujoco.mjr_uploadMesh(model, self._context, slot)

    def _upload_texture(self, texture: Texture, slot: int) -> None:
        model, image = self._model, texture.image().convert("RGBA")
        data = np.asarray(image).ravel()
        model.tex_data[: len(data)] = data
        model.tex_adr[slot], model.tex_nchannel[slot] = 0, 4
        model.tex_width[slot], model.tex_height[slot] = image.size
        mujoco.mjr_uploadTexture(model, self._context, slot)


@lru_cache(maxsize=1024)
def _rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(colour))


def _model_of_slots(size: int) -> Any:
    spec = mujoco.MjSpec()
    spec.visual.global_.offwidth = spec.visual.global_.offheight = size
    # Shadow maps double the cost of a frame and have jagged edges, so shadows are painted.
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 4, 0
    largest, smallest = ball(1, sides=160), ball(1, sides=3)
    for slot in range(_MESHES):
        mesh = smallest if slot else largest
        spec.add_mesh(
            name=f"mesh{slot}",
            uservert=mesh.points.ravel(),
            userface=mesh.faces.ravel(),
            usertexcoord=mesh.uv.ravel(),
        )
    for slot in range(_TEXTURES):
        side = 1 if slot else _TEXTURE_SIDE
        texture = spec.add_texture(
            name=f"texture{slot}", type=mujoco.mjtTexture.mjTEXTURE_2D, width=side, height=side
        )
        texture.nchannel, texture.data = 4, bytes(4 * side * side)
        material = spec.add_material(name=f"material{slot}")
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = texture.name
    return spec.compile()
