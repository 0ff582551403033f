"""Runs Python in a private network namespace that has only loopback."""

import fcntl
import socket
import struct
import subprocess
import sys

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net"]
SET_FLAGS, UP = 0x8914, 1


def require():
    try:
        subprocess.run([*UNSHARE, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"A private network namespace cannot be made here: {error}")


def start(*arguments, **options):
    """What is started calls `enter` first."""
    return subprocess.Popen([*UNSHARE, sys.executable, *arguments], **options)


def enter():
    assert [name for _, name in socket.if_nameindex()].count("lo") == 1
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) <= 1, "This is not a private network namespace."
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as any_socket:
        fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
