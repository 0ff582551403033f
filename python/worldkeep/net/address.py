"""Where a server is, and optionally which certificate it must show."""

import ipaddress
import re
from dataclasses import dataclass

DEFAULT_PORT = 7777
_THIS_MACHINE = "loopback"

_BRACKETED = re.compile(r"\[([^\]]*:[^\]]*)\](?::(.*))?")
_HOST_NAME = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?")
_PORT = re.compile(r"[0-9]{1,5}")
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Address:
    """A host and a UDP port. `fingerprint` is the SHA-256 of the server's certificate, in hex."""

    host: str
    port: int
    fingerprint: str | None = None

    def __post_init__(self) -> None:
        _check_host(self.host)
        if not 1 <= self.port <= 65535:
            raise ValueError(f"Port {self.port} is out of range. Use a number from 1 to 65535.")
        if self.fingerprint is not None:
            object.__setattr__(self, "fingerprint", normalize_fingerprint(self.fingerprint))

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read `host`, `host:port`, `[v6]:port` or a bare IPv6 address, then `#fingerprint`."""
        place, marked, fingerprint = text.strip().partition("#")
        host, port = _split(place)
        if port is not None and not _PORT.fullmatch(port):
            raise ValueError(
                f"{port!r} in {place!r} is not a port. Use a number from 1 to 65535, "
                f"or leave the colon out for port {DEFAULT_PORT}."
            )
        return cls(host, int(port or DEFAULT_PORT), fingerprint if marked else None)

    @property
    def place(self) -> str:
        """`host:port`, without the fingerprint."""
        return join_host_port(self.host, self.port)

    def __str__(self) -> str:
        return f"{self.place}#{self.fingerprint}" if self.fingerprint else self.place


def join_host_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def normalize_fingerprint(text: str) -> str:
    digits = text.replace(":", "").lower()
    if not _SHA256.fullmatch(digits):
        raise ValueError(
            f"{text!r} is not a certificate's fingerprint, which has 64 hexadecimal digits. "
            "Copy the server's whole address, or leave out the # and what follows it."
        )
    return digits


def _split(place: str) -> tuple[str, str | None]:
    if "://" in place:
        raise ValueError(f"{place!r} is a URL. Leave out the scheme and write host:port.")
    if place.startswith("["):
        match = _BRACKETED.fullmatch(place)
        if match is None:
            raise ValueError(
                f"The brackets in {place!r} are misplaced. "
                f"They enclose an IPv6 address, as in [::1]:{DEFAULT_PORT}."
            )
        return match[1], match[2]
    if place.count(":") == 1:
        host, port = place.split(":")
        return host, port
    return place, None


def _check_host(host: str) -> None:
    if not host:
        raise ValueError(f"The address has no host. Write one, as in localhost:{DEFAULT_PORT}.")
    if ":" in host:
        try:
            ipaddress.IPv6Address(host)
        except ValueError:
            raise ValueError(
                f"{host!r} is not an IPv6 address. "
                f"Write host:port with one colon, or IPv6 as in [::1]:{DEFAULT_PORT}."
            ) from None
    elif not _HOST_NAME.fullmatch(host):
        raise ValueError(
            f"{host!r} is not a host name. Use letters, digits and hyphens, with dots between."
        )


def network_of(place: str) -> str:
    """Whom a `host:port` is counted against: its IPv4 address, or its IPv6 /64."""
    try:
        host = ipaddress.ip_address(place.rpartition(":")[0].strip("[]"))
    except ValueError:
        return _THIS_MACHINE  # a link in memory
    if isinstance(host, ipaddress.IPv6Address):
        host = host.ipv4_mapped or host
    if host.is_loopback:
        return _THIS_MACHINE
    return str(host if host.version == 4 else ipaddress.IPv6Address(int(host) >> 64 << 64))


def is_local(network: str) -> bool:
    return network == _THIS_MACHINE
