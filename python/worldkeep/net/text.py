"""Text that came from a peer."""

from worldkeep.limits import LONGEST_PEER_TEXT


def printable(text: str) -> str:
    """Safe for a terminal and a log."""
    text = text[: 4 * LONGEST_PEER_TEXT]
    kept = "".join(" " if c.isspace() else c for c in text if c.isprintable() or c.isspace())
    return kept.strip()[:LONGEST_PEER_TEXT]
