"""Puts a frame into a web page."""

import base64
import io

from PIL import Image


def data_url(png: bytes, *, compact: bool) -> str:
    """`compact` gives a JPEG, for pages that embed many frames, instead of the exact PNG."""
    if not compact:
        return "data:image/png;base64," + base64.b64encode(png).decode()
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
