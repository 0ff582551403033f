"""A private network namespace that has only loopback, for what must never reach another host."""

import socket
import struct
import subprocess
import sys
from pathlib import Path

# Not as root, which PostgreSQL refuses to be.
_UNSHARE = ["unshare", "--map-user=65534", "--map-group=65534", "--keep-caps", "--net"]
_SET_FLAGS, _UP = 0x8914, 1


def why_not() -> str | None:
    """None if one can be made."""
    try:
        subprocess.run([*_UNSHARE, "true"], check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", "").strip() or error
        return f"A network namespace needs Linux and its `unshare`, and cannot be made: {cause}"
    return None


def python(*arguments: str) -> list[str]:
    """A command. What it starts calls `enter` first."""
    return [*_UNSHARE, sys.executable, *arguments]


def enter() -> None:
    """Switches loopback on. Raises RuntimeError anywhere but in such a namespace."""
    import fcntl

    has_routes = len(Path("/proc/net/route").read_text().splitlines()) > 1
    if has_routes or Path("/proc/self/uid_map").read_text().split()[::2] != ["65534", "1"]:
        raise RuntimeError("This is not a private network namespace.")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
