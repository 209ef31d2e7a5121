"""Length-prefixed messages over a blocking stream. The grader's side, which may not block, is in worker.py."""

from typing import Any, BinaryIO

from autograder.sandbox import wire


def frame(message: bytes) -> bytes:
    return wire.LENGTH.pack(len(message)) + message


class Channel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, value: Any) -> None:
        self.outgoing.write(frame(wire.encode(value)))
        self.outgoing.flush()

    def receive(self) -> Any:
        header = self.incoming.read(wire.LENGTH.size)
        if len(header) < wire.LENGTH.size:
            raise EOFError
        return wire.decode(self.incoming.read(wire.LENGTH.unpack(header)[0]))
