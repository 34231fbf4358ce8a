"""Posts one request to a chat-completions server, within a time limit."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from safekit.core.errors import SafekitError, one_line
from safekit.core.version import __version__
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
        # Not a client, whose cookies and redirects would go unused and cost time on each request.
        self._transport = _transport(self._url)
        self._headers = httpx2.Headers({"User-Agent": f"safekit/{__version__}", "Accept": "*/*"})
        self._headers.update(headers)
        limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT))
        self._extensions = {"timeout": limits.as_dict(), "trace": self._watch}
        self._this_thread = threading.local()

    def post(self, body: dict[str, Any]) -> Response:
        self._this_thread.deadline, data = time.monotonic() + self._timeout, bytearray()
        request = httpx2.Request(
            "POST", self._url, headers=self._headers, json=body, extensions=self._extensions
        )
        try:
            with closing(self._transport.handle_request(request)) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > _MOST_BYTES:
                        raise Fault("the server's answer is over 64 MiB long", "give up")
        except httpx2.ReadTimeout:
            raise Fault(f"no reply within {self._timeout:g} s; see the option timeout") from None
        except httpx2.HTTPError as error:
            raise Fault(f"cannot reach {self._base_url}: {one_line(error)}") from None
        return Response(response.status_code, response.headers, data.decode(errors="replace"))

    def close(self) -> None:
        self._transport.close()

    def _watch(self, event: str, info: dict[str, Any]) -> None:
        """The library's time-out starts anew with every byte, so each connection gets our own."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            stream = info["return_value"]
            stream.read = partial(self._read_in_time, stream.read)

    def _read_in_time(
        self, read: Callable[..., bytes], max_bytes: int, timeout: Any = None
    ) -> bytes:
        if (left := self._this_thread.deadline - time.monotonic()) <= 0:
            raise httpx2.ReadTimeout("")
        return read(max_bytes, left)


def _transport(url: httpx2.URL) -> httpx2.HTTPTransport:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and (proxy_bypass(url.host) or proxy_bypass(url.netloc.decode())):
        proxy = None
    try:
        return httpx2.HTTPTransport(
            limits=httpx2.Limits(max_connections=None),
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
        )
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
