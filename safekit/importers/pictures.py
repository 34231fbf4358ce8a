"""Copies another tool's pictures into a run."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from safekit.core.errors import SafekitError, one_line
from safekit.importers.files import require_file, require_within
from safekit.store.folder import save_frame

MAX_BYTES = 50_000_000
MAX_PIXELS = 50_000_000


class Pictures:
    """A picture that cannot be used is left out, since no verdict depends on it."""

    def __init__(self, root: Path, run: Path) -> None:
        self._root, self._run = root, run
        self.problems: list[str] = []

    def keep(self, views: Sequence[Path]) -> str | None:
        """Several views of one moment become one frame."""
        images, files = [], []
        for file in views:
            try:
                images.append(self._open(file, MAX_PIXELS // len(views)))
                files.append(file)
            except SafekitError as error:
                self.problems.append(str(error))
        if not images:
            return None
        if len(images) == 1 and images[0].format == "PNG":
            return save_frame(self._run, files[0].read_bytes())
        return save_frame(self._run, _tiled(images))

    def _open(self, file: Path, most_pixels: int) -> Image.Image:
        require_within(file, self._root)
        require_file(file, MAX_BYTES)
        try:
            image = Image.open(io.BytesIO(file.read_bytes()), formats=("PNG", "JPEG"))
            if image.width * image.height > most_pixels:
                raise SafekitError(f"{file} is past the limit of {MAX_PIXELS:,} pixels a frame")
            image.load()
        except UnidentifiedImageError:
            raise SafekitError(f"{file} is not a PNG or JPEG") from None
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise SafekitError(f"{file} cannot be read: {one_line(error)}") from None
        return image


def _tiled(images: Sequence[Image.Image]) -> bytes:
    """Each view takes the size of the first."""
    across, (width, height) = math.ceil(math.sqrt(len(images))), images[0].size
    sheet = Image.new("RGB", (across * width, math.ceil(len(images) / across) * height), "white")
    for index, image in enumerate(images):
        corner = (index % across * width, index // across * height)
        sheet.paste(image.convert("RGB").resize((width, height)), corner)
    png = io.BytesIO()
    sheet.save(png, "PNG", compress_level=1)
    return png.getvalue()
