"""What went wrong in student code, as fields, and whether this machine may have caused it."""

import os
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from autograder.files.text import sendable
from autograder.protocol.handles import lineage_of
from autograder.protocol.messages import Obstacle, Problem

FULL_DISK = Obstacle("", is_full_disk=True)

_LACKING = re.compile(r"(?:^name|^cannot import name|^module '[\w.]+' has no attribute) '(\w+)'")
# As text, because compiled libraries and doctests pass errors on in no other form.
_FULL = re.compile(r"No space left on device|Disk quota exceeded")
_OBSTACLE = re.compile(
    r"""ModuleNotFoundError:(?!.*'google) | ImportError:.*(?:\.so\b|optional\ dependency|install)
    | FileNotFoundError:.*[./\\] | PermissionError | Permission\ denied | Operation\ not\ permitted
    | Function\ not\ implemented | Too\ many\ open\ files | File\ too\ large | Cannot\ allocate\ memory
    | NameError:\ name\ '(?:_+\d*|Out)'  # Jupyter's earlier outputs, which depend on the order that cells ran in
    | feature\ names\ should\ match  # a model that was fitted under other column names than the test's
    | can't\ (?:start|allocate) | (?<![\w/.])/(?:proc|sys|etc|dev)/""",
    re.VERBOSE,
)
_DENIED = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn"), "start a process"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), "use the network"),
}
# Asking which system this is starts a process or opens its files, but the answer is no part of any result.
_CURIOUS = ("platform", "ctypes.util", "uuid", "joblib", "matplotlib", "cpuinfo", "mimetypes", "importlib")
# Flags that no ordinary open has, so that the hook knows its own.
_PROBE = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | os.O_CLOEXEC if sys.platform == "linux" else 0


def problem_of(error: BaseException, files: Collection[str] = ()) -> Problem:
    """Its place is the innermost line in `files`."""
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__[:80]
    problem = Problem(kind, _message_of(error), obstacle=_obstacle_behind(error), lineage=lineage_of(type(error))[:30])
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        (f.f_code.co_filename, line or 0, f.f_code.co_name[:80]) for f, line in frames if f.f_code.co_filename in files
    ]
    if isinstance(error, RecursionError) and places:
        # The stack may run out on any line. The call that fills it stands there most often.
        (place, count), *_ = Counter(reversed(places)).most_common()
        places, problem.recurs = [place], count > 10
    if places:
        problem.file, problem.line, problem.function = places[-1]
    traceback.clear_frames(error.__traceback__)  # they may hold all the memory that there is
    if isinstance(error, NameError | ImportError | AttributeError) and (lacking := _LACKING.search(problem.message)):
        problem.lacks = lacking[1]
    return problem


def obstacle_in(text: str) -> Obstacle | None:
    """The obstacle that an error's text tells of."""
    if _FULL.search(text):
        return FULL_DISK
    line = next((line for line in text.split("\n") if _OBSTACLE.search(line[:500])), "")
    return Obstacle(f"it met {sendable(line.strip(), 200)}") if line else None


def _obstacle_behind(error: BaseException) -> Obstacle | None:
    """Looks at the causes too, since a library may put an error in its own words."""
    link: BaseException | None = error
    for _ in range(10):
        if link is None:
            break
        if obstacle := obstacle_in(f"{type(link).__name__}: {_message_of(link)}"):
            return obstacle
        link = link.__cause__ or link.__context__
    return None


def _message_of(error: BaseException) -> str:
    try:
        return sendable(str(error.msg if isinstance(error, SyntaxError) else error), 500)
    except BaseException:  # `__str__` may be the student's
        return ""


def watch_denials(report: Callable[[Obstacle], None]) -> None:
    """Reports what the sandbox denies from now on, even if the code that tried it swallows the error."""
    if sys.platform != "linux":
        return  # nothing is confined
    allowed = (os.path.dirname(os.getcwd()), sys.prefix, sys.base_prefix)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _DENIED:
            attempt = _DENIED[event]
        elif event == "open" and _is_denied(arguments[0], arguments[2], allowed):
            attempt = f"open {arguments[0]}"
        else:
            return
        callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe(1)))
        if not any(name.startswith(_CURIOUS) for name in callers):
            report(Obstacle(f"the code tried to {sendable(attempt, 200)}"))

    sys.addaudithook(audit)


def _is_denied(path: Any, flags: int, allowed: tuple[str, ...]) -> bool:
    if not isinstance(path, str) or not os.path.isabs(path) or path.startswith(allowed) or flags == _PROBE:
        return False
    try:
        os.close(os.open(path, _PROBE))
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
