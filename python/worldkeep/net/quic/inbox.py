"""What a link has received and its receiver has not yet heard."""

from worldkeep.net.link import Receiver


class Inbox:
    __slots__ = ("_discarded", "_receiver", "datagrams", "lost", "stream")

    def __init__(self) -> None:
        self.stream: list[bytes] = []
        self.datagrams: list[bytes] = []
        self.lost: str | None = None
        self._receiver: Receiver | None = None
        self._discarded = False

    def attach(self, receiver: Receiver) -> None:
        if not self._discarded:  # An acceptor may close the link before it returns.
            self._receiver = receiver

    def deliver(self) -> None:
        """Stream, datagrams, then the end. If the receiver raises, the rest stays for later."""
        if self._receiver is not None and self.stream:
            data = b"".join(self.stream)
            self.stream.clear()
            self._receiver.stream_received(data)
        # Any call may close the link, which takes the receiver away.
        while self._receiver is not None and self.datagrams:
            self._receiver.datagram_received(self.datagrams.pop(0))
        receiver = self._receiver
        if receiver is not None and self.lost is not None:
            self.discard()
            receiver.link_lost(self.lost)

    def discard(self) -> None:
        """The receiver hears nothing more."""
        self._discarded = True
        self._receiver = None
        self.stream.clear()
        self.datagrams.clear()
