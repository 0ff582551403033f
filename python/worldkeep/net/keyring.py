"""The keys that outlive a process: the server's certificate, the client's secret, and pins.

Each is a file that is written once and never changed, so processes need no lock to share them.
"""

import contextlib
import hashlib
import hmac
import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

import platformdirs
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from worldkeep.net.address import Address, normalize_fingerprint

FILE_VERSION = 1
SECRET_BYTES = 32

_Fields = dict[str, str]
_T = TypeVar("_T")


class KeyringError(Exception):
    """A file of the keyring cannot be read or made. The message names it."""


@dataclass(frozen=True)
class ServerIdentity:
    certificate_pem: bytes
    key_pem: bytes = field(repr=False)
    fingerprint: str


class Keyring:
    """The files under `home`, which are made on first use."""

    def __init__(self, home: Path | str | None = None) -> None:
        if home is None:
            home = os.environ.get("WORLDKEEP_HOME") or platformdirs.user_data_dir("worldkeep")
        self.home = Path(home).expanduser().absolute()

    def server_identity(self) -> ServerIdentity:
        cost = (
            "players must accept a new certificate, and are locked out of their names until you "
            "run `worldkeep saves release SAVE --all`"
        )
        return _read_or_create(self.home / "server.json", _parse_identity, _new_identity, cost)

    def secret_for(self, fingerprint: str) -> bytes:
        """What identifies us to one server. It is of no use at any other."""
        cost = "servers will no longer recognise your players"
        master = _read_or_create(self.home / "client.json", _parse_secret, _new_secret, cost)
        return hmac.digest(master, bytes.fromhex(normalize_fingerprint(fingerprint)), "sha256")

    def pinned(self, address: Address) -> str | None:
        """The fingerprint that this host and port showed first, if we have been there."""
        return _read(self.pin_path(address), _parse_pin, _COST_OF_A_PIN)

    def pin(self, address: Address, fingerprint: str) -> str:
        """Trust `fingerprint` unless another came first. Returns the one that is trusted."""
        fields = {"address": address.place, "fingerprint": normalize_fingerprint(fingerprint)}
        return _read_or_create(self.pin_path(address), _parse_pin, lambda: fields, _COST_OF_A_PIN)

    def pin_path(self, address: Address) -> Path:
        place = address.place.lower()
        # The readable part is safe on every file system; the hash keeps it unique.
        readable = re.sub(r"[^a-z0-9-]+", "_", place).strip("_")[-80:]
        digest = hashlib.sha256(place.encode()).hexdigest()[:16]
        return self.home / "pins" / f"{readable}-{digest}.json"


class PassingKeyring(Keyring):
    """For a server whose clients are told its fingerprint each time. It stores no key."""

    def server_identity(self) -> ServerIdentity:
        return _parse_identity(_new_identity())


_COST_OF_A_PIN = "the next certificate that this server shows will be trusted"


def _new_identity() -> _Fields:
    # P-256, because qh3's clients do not offer Ed25519.
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "worldkeep")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime.now(UTC) - timedelta(days=1),
        # RFC 5280's "never": a renewal would break every pin and every player's secret.
        not_valid_after=datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"certificate": certificate.public_bytes(pem).decode(), "key": key_pem.decode()}


def _parse_identity(fields: _Fields) -> ServerIdentity:
    certificate_pem, key_pem = fields["certificate"].encode(), fields["key"].encode()
    certificate = x509.load_pem_x509_certificate(certificate_pem)
    if serialization.load_pem_private_key(key_pem, None).public_key() != certificate.public_key():
        raise ValueError("the key does not belong to the certificate")
    return ServerIdentity(certificate_pem, key_pem, certificate.fingerprint(hashes.SHA256()).hex())


def _new_secret() -> _Fields:
    return {"secret": secrets.token_hex(SECRET_BYTES)}


def _parse_secret(fields: _Fields) -> bytes:
    secret = bytes.fromhex(fields["secret"])
    if len(secret) != SECRET_BYTES:
        raise ValueError("the secret has the wrong length")
    return secret


def _parse_pin(fields: _Fields) -> str:
    return normalize_fingerprint(fields["fingerprint"])


def _read_or_create(
    path: Path, parse: Callable[[_Fields], _T], make: Callable[[], _Fields], cost: str
) -> _T:
    value = _read(path, parse, cost)
    if value is None:
        _create(path, make())
        value = _read(path, parse, cost)  # Another process may have been first.
    if value is None:
        raise KeyringError(f"{path} is a link to a missing file. Restore that, or delete the link.")
    return value


def _read(path: Path, parse: Callable[[_Fields], _T], cost: str) -> _T | None:
    """`cost` tells the user what deleting a damaged file would mean."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unusable("read", path, error) from error
    try:
        fields = json.loads(content)
        if fields["version"] > FILE_VERSION:
            raise KeyringError(
                f"{path} has version {fields['version']}, and this worldkeep reads up to "
                f"{FILE_VERSION}. Upgrade worldkeep, or set WORLDKEEP_HOME to another folder."
            )
        return parse(fields)
    except (ValueError, KeyError, TypeError, AttributeError, UnsupportedAlgorithm) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise KeyringError(
            f"{path} is damaged{where}. Restore it from a backup, or delete it, after which {cost}."
        ) from error


def _create(path: Path, fields: _Fields) -> None:
    """Make `path` appear whole, unless it exists."""
    try:
        for folder in (path.parent.parent, path.parent):  # `parents` ignores the mode.
            if not folder.is_dir():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".tmp")  # Owner only.
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                print(json.dumps({"version": FILE_VERSION, **fields}, indent=2), file=file)
                file.flush()
                os.fsync(descriptor)
            with contextlib.suppress(FileExistsError):
                os.link(draft, path)  # Unlike a rename, this never replaces the first file.
        finally:
            os.unlink(draft)
    except OSError as error:
        raise _unusable("create", path, error) from error
    with contextlib.suppress(OSError):  # Windows cannot sync a folder.
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _unusable(verb: str, path: Path, error: OSError) -> KeyringError:
    return KeyringError(
        f"Cannot {verb} {path}: {error.strerror}. "
        "Check its permissions, or set WORLDKEEP_HOME to another folder."
    )
