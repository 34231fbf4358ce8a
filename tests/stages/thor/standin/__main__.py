"""Serves the client as the JSON file named on the command line says."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from stages.thor.standin.wire import serve

settings = json.loads(Path(sys.argv[1]).read_text())
folder = Path(sys.argv[1]).parent
processes = [os.getpid()]
if settings.get("child"):
    processes.append(subprocess.Popen(["sleep", "600"]).pid)
with (folder / "starts.jsonl").open("a") as starts:
    print(json.dumps({"processes": processes, "arguments": sys.argv[2:]}), file=starts)

if settings.get("start") == "hang":
    time.sleep(600)
if settings.get("start") == "exit":
    sys.exit(11)
if "episode" in settings:
    from stages.thor.standin.playback import Playback as Program
else:
    from stages.thor.standin.strict import Strict as Program
with (folder / "actions.jsonl").open("a", buffering=1) as log:
    serve(Program(settings, folder), log, mute=settings.get("start") == "mute")
