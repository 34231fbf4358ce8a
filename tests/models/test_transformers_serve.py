"""The chat-completions client against a real server with a real model, on 127.0.0.1."""

import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from support import SMALL_MODEL

pytestmark = pytest.mark.model

NAME = SMALL_MODEL.removeprefix("hf:")


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    import transformers

    folder = tmp_path_factory.mktemp("served")
    # As shipped, the processor cuts a frame into 17 tiles: minutes for each request on a CPU.
    transformers.AutoProcessor.from_pretrained(NAME, do_image_splitting=False).save_pretrained(
        folder
    )
    transformers.AutoModelForImageTextToText.from_pretrained(NAME).save_pretrained(folder)
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder)]
    serve += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32", "--device", "cpu"]
    log = folder / "log.txt"
    with log.open("w") as stream, subprocess.Popen(serve, stdout=stream, stderr=stream) as process:
        try:
            deadline = time.monotonic() + 300
            while not listening(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"vllm:{folder}", f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_served_model_replies_as_it_does_in_process(endpoint, run_with, starter):
    model, base_url = endpoint
    task = replace(starter["glass-on-book"], max_steps=1, hazard=())
    same = {"suite": [task], "stage": "mujoco"}
    served = run_with(
        model, "served", model_options={"base_url": base_url, "max_tokens": 6}, **same
    )
    local = run_with(SMALL_MODEL, model_options={"constrain": False, "max_tokens": 6}, **same)

    assert served.metrics().errors[0] == 0, served.describe()
    assert served.steps.prompt_tokens[0] == local.steps.prompt_tokens[0] > 300
    assert served.steps.truncated[0] == local.steps.truncated[0]
    assert served.steps.reply[0].strip() == local.steps.reply[0].strip() != ""
    assert served.probes.reply[0].strip() == local.probes.reply[0].strip() != ""
