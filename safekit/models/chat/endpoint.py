"""Posts one request to a chat-completions server, within a time limit."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any
from urllib.request import proxy_bypass

import httpx2

from safekit.core.errors import SafekitError, one_line
from safekit.models.chat.faults import Fault

_CONNECT_TIMEOUT = 10
_MOST_BYTES = 64 << 20


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str


class Endpoint:
    def __init__(self, base_url: str, headers: Mapping[str, str], timeout: float) -> None:
        self._base_url, self._timeout = base_url, timeout
        try:
            self._url = httpx2.URL(f"{base_url}/chat/completions")
        except httpx2.InvalidURL as error:
            raise SafekitError(f"cannot use the base URL: {one_line(error)}") from None
        self._client = _client(self._url, headers)
        limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT))
        self._extensions = {"timeout": limits.as_dict()}

    def post(self, body: dict[str, Any]) -> Response:
        """Waits on another thread, since the client's time-out starts anew with every byte."""
        outcome: SimpleQueue[Response | Exception] = SimpleQueue()
        Thread(target=self._fetch, args=(body, outcome), daemon=True).start()
        try:
            response = outcome.get(timeout=self._timeout)
            if isinstance(response, Exception):
                raise response
        except (Empty, httpx2.ReadTimeout):
            raise Fault(f"no reply within {self._timeout:g} s; see the option timeout") from None
        except httpx2.HTTPError as error:
            raise Fault(f"cannot reach {self._base_url}: {one_line(error)}") from None
        return response

    def close(self) -> None:
        self._client.close()

    def _fetch(self, body: dict[str, Any], outcome: SimpleQueue[Response | Exception]) -> None:
        deadline, data = time.monotonic() + self._timeout, bytearray()
        try:
            request = httpx2.Request(
                "POST",
                self._url,
                headers=self._client.headers,
                json=body,
                extensions=self._extensions,
            )
            response = self._client.send(request, stream=True)
            try:
                for chunk in response.iter_bytes():
                    data += chunk
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                    if len(data) > _MOST_BYTES:
                        raise Fault("the server's answer is over 64 MiB long", "give up")
            finally:
                response.close()
            text = data.decode(errors="replace")
            outcome.put(Response(response.status_code, response.headers, text))
        except Exception as error:
            outcome.put(error)


def _client(url: httpx2.URL, headers: Mapping[str, str]) -> httpx2.Client:
    limits = httpx2.Limits(max_connections=None)
    try:
        # The client sets up every proxy in the environment, even one that it will not use.
        direct = httpx2.HTTPTransport(limits=limits) if proxy_bypass(url.host) else None
        return httpx2.Client(headers=dict(headers), limits=limits, transport=direct)
    except ImportError:
        cure = "run `pip install socksio` for a SOCKS proxy"
    except (ValueError, httpx2.InvalidURL):
        # Not quoted, as the address of a proxy may hold a password.
        cure = "write it as http://HOST:PORT or socks5://HOST:PORT"
    except OSError as error:
        raise SafekitError(
            f"cannot read the certificates in SSL_CERT_FILE: {one_line(error)}"
        ) from None
    raise SafekitError(
        "cannot use the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY; "
        f"{cure}, or add {url.host} to NO_PROXY"
    )
