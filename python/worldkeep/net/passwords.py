"""Passwords and admin secrets as people type them, or read them from a file."""

import re
import unicodedata

_UNTYPED = re.compile("[\0-\x1f\x7f-\x9f\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def checked_password(password: str | None) -> str:
    """In the one spelling that is compared. Empty if there is none. No error shows it."""
    if not isinstance(password, str | None):
        raise TypeError(f"The password must be text, not {type(password).__name__}.")
    password = password or ""
    if _SURROGATE.search(password):
        raise ValueError(
            "The password is not valid text. Check the encoding of the terminal or file."
        )
    if found := _UNTYPED.search(password):
        raise ValueError(
            f"The password holds the invisible character U+{ord(found[0]):04X}, which nobody could "
            "type. If it is from a file, strip the line end and the byte order mark."
        )
    return unicodedata.normalize("NFC", password)


def checked_admin_secret(secret: str) -> str:
    """Likewise."""
    if not isinstance(secret, str):
        raise TypeError(f"An admin secret is text, not {type(secret).__name__}.")
    if not (8 <= len(secret) <= 256 and secret.isprintable()):
        raise ValueError(
            "An admin secret is 8 to 256 printable characters, in a valid encoding and with no "
            "line end or byte order mark."
        )
    return unicodedata.normalize("NFC", secret)
