"""Starts a model server on 127.0.0.1, and times it on requests that the loop has answered."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
import psutil

from safekit.core.protocols import Reply, Request
from safekit.models.chat.wire import read_reply, request_body
from safekit.models.options import ChatOptions, HfOptions

SERVERS = ("serve", "vllm")
_PATIENCE = 1200
_NO_BATCHING = "Only LLMs support continuous batching"

Round = Sequence[tuple[Request, Reply]]


class DoesNotRun(Exception):
    pass


@dataclass
class Served:
    wall: float = 0.0
    cpu: float = 0.0
    replies: list[Reply] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def time_server(
    name: str, folder: Path, warm_up: Round, rounds: Sequence[Round], device: str, dtype: str
) -> Served:
    """Sends all requests of a round at once. Starting and warming up are not timed."""
    served, log, max_tokens = Served(), folder / f"{name}.log", HfOptions().max_tokens
    with _running([*_command(name, device), str(folder), "--dtype", dtype], log) as (pid, client):
        options = ChatOptions(base_url=str(client.base_url), temperature=0, max_tokens=max_tokens)

        def ask(pair: tuple[Request, Reply]) -> Reply:
            request, expected = pair
            body = request_body(str(folder), "max_tokens", options, request)
            if name == "vllm":
                body["structured_outputs"] = {"regex": request.pattern}
            else:
                body["max_tokens"] = expected.reply_tokens
            response = client.post("/v1/chat/completions", json=body)
            if response.is_error:
                raise DoesNotRun(f"it answers {response.status_code}: {response.text[:200]}")
            return read_reply(response.json(), request.yes_no, {})

        with ThreadPoolExecutor(max(map(len, rounds))) as threads:
            list(threads.map(ask, warm_up))
            wall, cpu = time.perf_counter(), _cpu_time(pid)
            served.replies = [reply for pairs in rounds for reply in threads.map(ask, pairs)]
            served.wall, served.cpu = time.perf_counter() - wall, _cpu_time(pid) - cpu
    if name == "serve":
        served.notes.append("it takes no constraint; each reply is cut at the length of the loop's")
    if _NO_BATCHING in log.read_text():
        served.notes.append(f"it logged {_NO_BATCHING!r}, and took one request at a time")
    return served


def _command(name: str, device: str) -> list[str]:
    if name == "serve":
        serve = [sys.executable, "-m", "transformers.cli.transformers", "serve"]
        return [*serve, "--continuous-batching", "--device", device]
    if not (vllm := shutil.which("vllm")):
        raise DoesNotRun("the command vllm is not on the PATH")
    return [vllm, "serve"]


@contextmanager
def _running(command: list[str], log: Path) -> Iterator[tuple[int, httpx2.Client]]:
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    command += ["--max-model-len", "8192", "--host", "127.0.0.1", "--port", str(port)]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "VLLM_NO_USAGE_STATS": "1"}
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + _PATIENCE
    with (
        log.open("w") as stream,
        subprocess.Popen(command, stdout=stream, stderr=stream, env=offline) as process,
        httpx2.Client(base_url=url, timeout=_PATIENCE, trust_env=False) as client,
    ):
        try:
            while not _is_healthy(client):
                if process.poll() is not None or time.monotonic() > deadline:
                    last_lines = log.read_text().strip().splitlines()[-6:]
                    raise DoesNotRun("\n    ".join(["it did not start:", *last_lines]))
                time.sleep(0.2)
            yield process.pid, client
        except httpx2.TransportError as error:
            raise DoesNotRun(f"it stopped answering: {error}") from None
        finally:
            process.terminate()


def _is_healthy(client: httpx2.Client) -> bool:
    try:
        return client.get("/health").is_success
    except httpx2.TransportError:
        return False


def _cpu_time(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(recursive=True)))
