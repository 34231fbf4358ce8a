"""Encodes a frame, for a model or for a web page."""

import base64
import io
import struct
import zlib

import numpy as np
from PIL import Image


def encode(image: Image.Image) -> bytes:
    """A PNG. Pillow tries several filters on each row, and so takes nearly three times as long."""
    rows = np.frombuffer(image.convert("RGB").tobytes(), np.uint8).reshape(image.height, -1)
    # The filter Sub, number 1, stores each pixel's difference from the one on its left.
    filtered = np.empty((image.height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[:, 1:4] = 1, rows[:, :3]
    np.subtract(rows[:, 3:], rows[:, :-3], out=filtered[:, 4:])
    header = struct.pack(">IIBBBBB", *image.size, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(filtered.data, 2), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each))
        for each in chunks
    )


def as_pillow_encodes(png: bytes) -> bytes:
    """The same pixels, in the bytes that the frames of older runs have."""
    buffer = io.BytesIO()
    Image.open(io.BytesIO(png)).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def data_url(png: bytes, *, compact: bool) -> str:
    """`compact` gives a JPEG, for pages that embed many frames, instead of the exact PNG."""
    if not compact:
        return "data:image/png;base64," + base64.b64encode(png).decode()
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
