"""Messages as length-prefixed frames, and a worker's end of the stream that carries them."""

from typing import Any, BinaryIO, Union

import msgspec

from autograder.protocol.messages import Event, Request, Response
from autograder.protocol.wire import LENGTH

_responses = [kind for kind in Response.__subclasses__() if kind is not Event] + Event.__subclasses__()
_REQUESTS: Any = msgspec.msgpack.Decoder(Union[*Request.__subclasses__()])
RESPONSES: Any = msgspec.msgpack.Decoder(Union[*_responses])


def frame(message: Request | Response) -> bytes:
    body = msgspec.msgpack.encode(message)
    return LENGTH.pack(len(body)) + body


class Channel:
    """It blocks. The grader's end, which may not, is `sandbox.worker`."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: Response) -> None:
        self.outgoing.write(frame(message))
        self.outgoing.flush()

    def receive(self) -> Any:
        header = self.incoming.read(LENGTH.size)
        if len(header) < LENGTH.size:
            raise EOFError
        return _REQUESTS.decode(self.incoming.read(LENGTH.unpack(header)[0]))

    def ask(self, question: Event) -> Any:
        self.send(question)
        return self.receive()
