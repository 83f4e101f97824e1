"""HTTP to a triple store: credentials, proxies, redirects, time-outs and retries.

Every failure leaves here as a `StoreError` whose message holds no secret, with no other error attached.
"""

import base64
import contextlib
import dataclasses
import functools
import ipaddress
import os
import re
import socket
import time
import urllib.request
from collections.abc import Mapping
from typing import Literal, Self

import httpx
import socksio

from kg import __version__
from kg.errors import InputError
from kg.remote.interrupts import interrupt_deferred

USER, PASSWORD, TOKEN = "KG_STORE_USER", "KG_STORE_PASSWORD", "KG_STORE_TOKEN"

# An upload that timed out or got a 500 may have met a lock. A query would only fail in the same way again.
Repeat = Literal["never", "if busy", "after any failure"]

_PASSING = (408, 429, 502, 503)
_OF_A_GATEWAY = (502, 504)  # which has not heard from the store either
_REDIRECTS = 5
_CONNECT_SECONDS = 10
_LONGEST_PAUSE = 60


class StoreError(InputError):
    """The store refused a request, or did not answer it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclasses.dataclass(frozen=True, repr=False)
class Address:
    """A URL that prints without its query, where tokens are often put.

    >>> Address.of("https://example.org/sparql?access-token=secret")
    https://example.org/sparql
    """

    url: httpx.URL

    @classmethod
    def of(cls, text: str) -> Self:
        # Wherever it stands: a slash in a password makes a path of the rest.
        if "@" in text:
            raise InputError(
                f"A store's URL must not hold credentials. Put them in ${USER} and ${PASSWORD}, "
                f"or in ${TOKEN}, and write any other @ as %40."
            )
        try:
            url = httpx.URL(text.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise InputError("A store's address must be a URL such as http://localhost:7878/query.")
        return cls(url)

    def __repr__(self) -> str:
        return str(self.url.copy_with(userinfo=b"", query=None, fragment=None))

    @property
    def origin(self) -> tuple[str, str, int | None]:
        return self.url.scheme, self.url.host, self.url.port

    @property
    def is_local(self) -> bool:
        """Whether the host means this machine, however it is spelt. No name is looked up."""
        host = self.url.host.removesuffix(".")
        if ":" in host:
            six = ipaddress.IPv6Address(host)
            number = six.ipv4_mapped or six
        else:
            try:
                number = ipaddress.IPv4Address(socket.inet_aton(host))  # which also reads 127.1
            except OSError:
                return host.rpartition(".")[2] == "localhost"
        return number.is_loopback or number.is_unspecified


@dataclasses.dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    content: bytes


class Connection:
    """Requests to one store. The environment's credentials go only to the origin of `address`."""

    def __init__(self, address: Address, *, timeout: float, retries: int = 2) -> None:
        self._origin = address.origin
        self._timeout = timeout
        self._retries = retries
        self._has_answered = False
        self._user, self._password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
        self._token = os.environ.get(TOKEN, "").strip()
        if not (self._token + self._user + self._password).isprintable() or not self._token.isascii():
            raise InputError(f"${USER}, ${PASSWORD} or ${TOKEN} has a character that HTTP cannot carry.")
        self._auth: httpx.Auth | None = None
        self._open = contextlib.ExitStack()
        self._client = functools.cache(self._new_client)
        self.unanswered = 0  # writes that the store may have carried out, or may still

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _new_client(self, *, is_local: bool) -> httpx.Client:
        """A proxy cannot reach this machine's loopback, and would only be shown the log and the token."""
        try:
            client = httpx.Client(
                headers={"User-Agent": f"log2kg/{__version__}"},
                timeout=httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
                transport=httpx.HTTPTransport() if is_local else None,  # with its own, httpx reads no proxy
            )
        except OSError as error:
            raise StoreError(f"$SSL_CERT_FILE must name a PEM file of certificates: {error}") from None
        except (ValueError, httpx.InvalidURL):  # whose text may hold the proxy's password
            raise StoreError(
                "$HTTP_PROXY, $HTTPS_PROXY and $ALL_PROXY must be http://, https://, socks5:// or socks5h:// "
                "URLs, and $NO_PROXY a list of hosts. One of them is not."
            ) from None
        return self._open.enter_context(client)

    def send(
        self,
        method: str,
        address: Address,
        *,
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        content: bytes = b"",
        repeat: Repeat = "if busy",
        writes: bool = False,
    ) -> Reply:
        """The store's reply, if it is a success. Ctrl-C waits for the reply to a request that `writes`."""
        attempt = 0
        while True:
            pause, status = 0.25 * 2**attempt, None
            try:
                with interrupt_deferred() if writes else contextlib.nullcontext():
                    self.unanswered += writes
                    reply = self._follow(method, address, params or {}, headers or {}, content)
                    self.unanswered -= writes and reply.status not in _OF_A_GATEWAY
            except (httpx.ReadTimeout, httpx.WriteTimeout):
                problem = f"did not answer within {self._timeout:g} seconds. Allow more with --timeout."
                passing = repeat == "after any failure"
            except (httpx.HTTPError, socksio.SOCKSError) as error:  # httpx lets the latter through
                what = "broke off" if self._has_answered else "cannot be reached"
                problem = f"{what} ({self._redacted(str(error), address)}). {_remedy(error, address)}"
                passing = self._has_answered
            else:
                if httpx.codes.is_success(status := reply.status):
                    return reply
                problem = self._refusal(reply, address)
                passing = status in _PASSING or (status in (500, 504) and repeat == "after any failure")
                if (asked := reply.headers.get("Retry-After", "")).isdecimal():
                    pause = int(asked)
            if repeat == "never" or not passing or attempt == self._retries:
                raise StoreError(f"{address} {problem}", status) from None
            time.sleep(min(pause, _LONGEST_PAUSE))
            attempt += 1

    def _follow(
        self,
        method: str,
        address: Address,
        params: Mapping[str, str],
        headers: Mapping[str, str],
        content: bytes,
    ) -> Reply:
        """Follow redirects within the origin. The log is as private as the credentials, so none beyond."""
        for _ in range(_REDIRECTS):
            # On every hop: a PUT that has lost its graph's name replaces the whole store.
            url = address.url.copy_merge_params(params) if params else address.url
            client = self._client(is_local=address.is_local)
            request = client.build_request(method, url, headers=headers, content=content)
            reply = self._authenticated(request)
            if reply.status not in (301, 302, 307, 308) or "Location" not in reply.headers:
                return reply
            target = Address(url.join(reply.headers["Location"]).copy_with(userinfo=b""))
            if target.origin != address.origin:
                raise StoreError(
                    f"{address} redirects to {self._redacted(str(target), address)}, which is another host, "
                    "port or scheme. If you trust that address, name it yourself."
                )
            address = target
        raise StoreError(f"{address} redirects without end. Check the address.")

    def _authenticated(self, request: httpx.Request) -> Reply:
        if Address(request.url).origin != self._origin:
            return self._exchange(request, None)
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
            return self._exchange(request, None)
        reply = self._exchange(request, self._auth)
        if reply.status in (401, 403) and self._user and self._auth is None:
            # Only when asked, since Basic would show the password to a store that wants Digest.
            digest = re.search(r"(?i)\bdigest\s", reply.headers.get("WWW-Authenticate", ""))
            self._auth = (httpx.DigestAuth if digest else httpx.BasicAuth)(self._user, self._password)
            return self._exchange(request, self._auth)
        return reply

    def _exchange(self, request: httpx.Request, auth: httpx.Auth | None) -> Reply:
        deadline, pieces = time.monotonic() + self._timeout, []
        response = self._client(is_local=Address(request.url).is_local).send(request, auth=auth, stream=True)
        self._has_answered = True
        try:
            for piece in response.iter_bytes():
                if time.monotonic() > deadline:  # httpx limits only the wait for each piece
                    raise httpx.ReadTimeout("")
                pieces.append(piece)
        finally:
            response.close()
            # The stream refers back to the response, and that cycle would keep every upload in memory.
            response.stream = httpx.ByteStream(b"")
        return Reply(response.status_code, response.headers, b"".join(pieces))

    def _refusal(self, reply: Reply, address: Address) -> str:
        status = f"answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
        if reply.status in (401, 403):
            if address.origin != self._origin:
                return f"{status}. Credentials go only to the host and port of the main URL."
            verb = "Check" if self._user or self._token else "Set"
            return f"{status}. {verb} ${USER} and ${PASSWORD}, or ${TOKEN}."
        if reply.status == 413:
            return f"{status}. For kg load, pass a smaller --request-size."
        text = self._redacted(reply.content[:1_000_000].decode(errors="replace"), address)
        if "html" in reply.headers.get("Content-Type", ""):
            text = re.sub(r"<[^<>]*>", " ", text)
        said = " ".join(text.partition("\n\nSPARQL query:")[0].split())  # Virtuoso repeats the query
        return f"{status}: {said:.400}".rstrip(":. ") + "."

    def _redacted(self, text: str, address: Address) -> str:
        """Error pages often repeat the request."""
        basic = base64.b64encode(f"{self._user}:{self._password}".encode()).decode()
        spelt = [pair.rpartition("=")[2] for pair in address.url.query.decode().split("&")]
        in_query = [value for value in (*spelt, *address.url.params.values()) if len(value) > 3]
        for secret in sorted(filter(None, [self._password, self._token, basic, *in_query]), key=len)[::-1]:
            text = text.replace(secret, "***")
        return text


def _remedy(error: Exception, address: Address) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "If a private authority signed its certificate, name the authority's in $SSL_CERT_FILE."
    if not address.is_local and urllib.request.getproxies().keys() & {address.url.scheme, "all"}:
        return "Check that the store and the proxy are running, and whether $NO_PROXY should list the store."
    return "Check that the store is running."
