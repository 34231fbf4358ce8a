"""The pipe protocol: typed, length-prefixed fields, with images sent bottom row first."""

import json
import os
import struct
import time
from pathlib import Path

import msgpack

METADATA, COLOUR, INSTANCES, END = 1, 4, 9, 255
_HEADER = struct.Struct("!BI")


def serve(program, log, mute=False):
    """`program.answer(request)` gives the metadata, and the images by field type."""
    with Path(os.environ["AI2THOR_FIFO_SERVER_PIPE_PATH"]).open("wb") as replies:
        if mute:
            time.sleep(600)
        _send(replies, 0, *program.greeting())
        with Path(os.environ["AI2THOR_FIFO_CLIENT_PIPE_PATH"]).open("rb") as requests:
            while (request := _receive(requests)) is not None:
                number = request.pop("sequenceId")
                print(json.dumps(request), file=log)
                _send(replies, number, *program.answer(request))


def _receive(pipe):
    request = None
    while header := pipe.read(_HEADER.size):
        kind, length = _HEADER.unpack(header)
        if kind == END:
            return request
        request = json.loads(pipe.read(length))
    return None


def _send(pipe, number, metadata, images):
    event = {"agents": [metadata], "sequenceId": number, "activeAgentId": 0}
    fields = {METADATA: msgpack.packb(event | {"thirdPartyCameras": []})}
    fields |= {kind: image[::-1].tobytes() for kind, image in images.items()}
    for kind, body in (fields | {END: b""}).items():
        pipe.write(_HEADER.pack(kind, len(body)) + body)
    pipe.flush()
