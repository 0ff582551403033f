"""The file in which a player keeps their own profile."""

import json
import os
from pathlib import Path
from typing import Any

from worldkeep.limits import LARGEST_PROFILE_FILE


def read(path: Path) -> Any:
    """None if there is no such file yet. Any other trouble raises: it is not a new player."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_PROFILE_FILE + 1)
    except FileNotFoundError:
        if path.parent.is_dir():
            return None
        raise ValueError(f"The folder of the profile {str(path)!r} does not exist.") from None
    try:
        if len(data) > LARGEST_PROFILE_FILE:
            raise ValueError(f"it is too large, at over {LARGEST_PROFILE_FILE:,} bytes")
        profile = json.loads(data, object_pairs_hook=_without_repeats)  # it detects the encoding
        if not isinstance(profile, dict):
            raise ValueError("it is not a JSON object")
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"The profile {str(path)!r} cannot be read: {error}. Mend it and save it as UTF-8, or "
            "move it away to start as a new player."
        ) from None
    return profile


def write(path: Path | None, profile: Any) -> Any:
    """Whole or not at all. Returns the profile."""
    if path is not None:
        scratch = path.with_name(f"{path.name}.{os.getpid()}.tmp")
        try:
            with scratch.open("w", encoding="utf-8") as file:
                json.dump(profile, file, ensure_ascii=False, indent=1)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    return profile


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) != len(keys):
        raise ValueError(f"{max(keys, key=keys.count)!r:.80} is given twice in one object")
    return dict(pairs)
