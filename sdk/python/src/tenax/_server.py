"""Where calls go: a server that the caller names, or this machine's own."""

import contextlib
import ipaddress
import json
import os
import re
import shutil
import subprocess
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs

import httpx

from ._wire import Model, decode
from .errors import ConfigurationError, NotInstalledError, UnavailableError

# Longer than `tenax ui` itself waits, since a large store may be migrated first.
_START_SECONDS = 150


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}


class RemoteServer:
    def __init__(self, url: str, token: str | None) -> None:
        # Neither is quoted in an error, since both may hold a secret.
        host = _host_in(url)
        if not host:
            raise ConfigurationError("The server's URL must be like https://memory.example.com, with no user or query.")
        token = (token or "").strip()
        if re.search(r"[^!-~]", token):
            raise ConfigurationError("The token has a space or a character that no token has. Copy it again.")
        self.is_loopback = _is_loopback(host)
        self._address = Address(url.rstrip("/"), token)

    def current(self) -> Address:
        return self._address

    find = current

    def discard(self, address: Address) -> bool:
        return False

    def close(self) -> None:
        pass


def _host_in(url: str) -> str | None:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return None
    is_plain = parsed.scheme in ("http", "https") and not parsed.userinfo and not re.search(r"[?#]", url)
    return parsed.host if is_plain else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _SignedIn(Model):
    token: str


@dataclass(frozen=True)
class _SignIn:
    address: Address
    pid: int
    announcement: str

    def is_live(self) -> bool:
        """Once the server has ended, anyone may take its port, so the token must not go there."""
        # A server that was killed leaves its announcement. On Windows, `os.kill` cannot probe a process.
        if os.name == "posix":
            try:
                os.kill(self.pid, 0)
            except OSError:
                return False
        return os.path.exists(self.announcement)

    def end(self, owner_pid: int) -> None:
        # A forked child shares its parent's token.
        if os.getpid() == owner_pid and self.is_live():
            with contextlib.suppress(httpx.HTTPError):
                _post(f"{self.address.url}/v1/sign-out", headers=self.address.headers, timeout=2)


def _post(url: str, **options: Any) -> httpx.Response:
    # This is plain HTTP on loopback: no proxy may see it, and loading certificates would only take time.
    return httpx.post(url, trust_env=False, verify=False, **options)


class LocalServer:
    """The server that `tenax ui` finds or starts. It ends by itself when idle, and the token stays in memory."""

    is_loopback = True

    def __init__(self) -> None:
        program = shutil.which("tenax")
        if program is None:
            raise NotInstalledError(
                "The `tenax` program is not on the PATH. Install it with "
                "`npm install --global --install-links git+file:///path/to/clone`, or unpack a release's archive. "
                "To use a server instead, call Tenax(url, token)."
            )
        self._program = os.path.abspath(program)
        # A restart must reach the same store, whatever has happened to the environment since.
        self._env = dict(os.environ)
        if self._env.get("TENAX_HOME"):
            self._env["TENAX_HOME"] = os.path.abspath(os.path.expanduser(self._env["TENAX_HOME"]))
        self._lock = threading.Lock()
        self._sign_in: _SignIn | None = None
        self._sign_outs = contextlib.ExitStack()
        weakref.finalize(self, self._sign_outs.close)

    def current(self) -> Address | None:
        """Never blocks."""
        sign_in = self._sign_in
        return sign_in.address if sign_in and sign_in.is_live() else None

    def find(self) -> Address:
        with self._lock:
            if address := self.current():
                return address
            self._sign_in = sign_in = self._start()
            self._sign_outs.callback(sign_in.end, os.getpid())
            return sign_in.address

    def discard(self, address: Address) -> bool:
        """Forgets an address that has failed. Returns whether another can be found."""
        sign_in = self._sign_in
        if sign_in and sign_in.address == address:
            self._sign_in = None
        return True

    def close(self) -> None:
        self._sign_outs.close()

    def _start(self) -> _SignIn:
        found = self._run_ui()
        origin, _, rest = found["url"].partition("/dashboard/")
        if found["server"] == "team":
            raise ConfigurationError(f"This folder's memory is on a team's server. Call Tenax({origin!r}, token).")
        [code] = parse_qs(rest.removeprefix("#"))["code"]
        try:
            response = _post(f"{origin}/v1/sign-in", json={"code": code}, timeout=30)
        except httpx.HTTPError as cause:
            raise UnavailableError(f"The local server at {origin} does not answer. Run `tenax doctor`.") from cause
        return _SignIn(Address(origin, decode(response, _SignedIn).token), found["pid"], found["announcement"])

    def _run_ui(self) -> dict[str, Any]:
        try:
            done = subprocess.run(
                [self._program, "ui", "--no-open", "--json"],
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_START_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as cause:
            raise ConfigurationError(f"{self._program} could not be run: {cause}") from cause
        if done.returncode != 0:
            raise ConfigurationError(f"`tenax ui` could not start the server. {(done.stderr or done.stdout).strip()}")
        with contextlib.suppress(ValueError):
            match json.loads(done.stdout):
                case {"server": "team"} | {"announcement": str()} as found:
                    return dict(found)
        raise ConfigurationError(f"{self._program} is older than this package, or is another program. Upgrade it.")


def server_for(url: str | None, token: str | None) -> RemoteServer | LocalServer:
    if url is not None:
        return RemoteServer(url, token)
    # TENAX_TOKEN belongs to TENAX_URL, so it is never sent to another server.
    if url := os.environ.get("TENAX_URL"):
        return RemoteServer(url, token or os.environ.get("TENAX_TOKEN"))
    if token is not None:
        raise ConfigurationError("A token needs its server's URL. Call Tenax(url, token), or set TENAX_URL.")
    return LocalServer()
