"""Lets the processes that are forked from this one tell each other what they have worked out."""

import contextlib
import os
import sys
import weakref

import msgspec

from autograder.protocol.wire import LENGTH


class Noticeboard:
    """A file in memory and without a path, which no worker can open. Where nothing is forked, it keeps nothing."""

    def __init__(self) -> None:
        self._file: int | None = None
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError, AttributeError):
                file = os.memfd_create("noticeboard")
                weakref.finalize(self, os.close, file)
                fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)  # so that two notices never mix
                self._file = file

    def post(self, name: str, content: bytes) -> None:
        notice = msgspec.msgpack.encode((name, content))
        if self._file is not None:
            with contextlib.suppress(OSError):
                os.write(self._file, LENGTH.pack(len(notice)) + notice)

    def read(self, name: str) -> bytes | None:
        if self._file is None:
            return None
        rest = memoryview(os.pread(self._file, os.fstat(self._file).st_size, 0))
        with contextlib.suppress(msgspec.DecodeError):  # a notice that is not whole
            while len(rest) > LENGTH.size:
                end = LENGTH.size + LENGTH.unpack_from(rest)[0]
                posted, content = msgspec.msgpack.decode(rest[LENGTH.size : end], type=tuple[str, bytes])
                if posted == name:
                    return content
                rest = rest[end:]
        return None
