"""What the kernel denies to student code on Linux.

The warm process gives up files, capabilities and most system calls once, and every fork inherits that.
A worker then gives up forking too. So student code is a single process, and one kill ends it.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import site
import socket
import sys
import termios
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from autograder.sandbox import mounts

_SYSTEM = """
    /usr/lib /usr/lib64 /usr/local/lib /usr/share /lib /lib64 /etc/ld.so.cache /etc/localtime /etc/fonts
    /etc/mime.types /etc/os-release /etc/timezone /dev/urandom /dev/random /dev/zero
    /sys/fs/cgroup /sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm/transparent_hugepage
"""
# What libraries read to learn about the machine and about their own process. Nothing here tells of another.
_IN_PROC = "cpuinfo meminfo stat version loadavg uptime sys/vm/overcommit_memory"
_OF_ITSELF = "self/maps self/stat self/statm self/status self/cgroup self/mountinfo self/cmdline"
# Any call that is not named here fails as if the kernel did not have it.
_HARMLESS_CALLS = """
    read readv pread64 preadv write writev pwrite64 pwritev sendfile lseek close close_range dup dup2 dup3
    pipe pipe2 stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 symlink symlinkat ftruncate fsync fdatasync fadvise64 flock umask
    brk mmap munmap mremap mprotect madvise msync mincore mbind membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu arch_prctl exit exit_group
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom recvmsg sendto shutdown getsockname getsockopt
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit setrlimit
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups uname sysinfo getrandom
"""
_WARM_ONLY_CALLS = (
    "fork vfork wait4 setsid prctl seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self"
)
# Landlock does not cover these, and shutil.copy needs them to seem to work.
_IGNORED_CALLS = "chmod fchmod fchmodat"

_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)


class Unavailable(Exception):
    """This machine cannot confine. The message says why."""


def confine_warm_process(
    scratch: Path, shared: Path, readable: list[Path], secrets: list[Path], method: str
) -> Callable[[], None]:
    """Confines this process by `method`: landlock, uid or any. Returns what each fork must call."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError) as error:
        raise Unavailable("pyseccomp or the system's libseccomp is not installed") from error
    lasting, in_fork = _lasting_filter(pyseccomp), _fork_filter(pyseccomp)

    roots: list[str] = []
    if method != "uid" and _has_landlock():
        if path := mounts.on_a_windows_drive([*readable, scratch, Path(sys.prefix), *map(Path, sys.path)]):
            raise Unavailable(f"Landlock does not work on a Windows drive (move {path} to Linux's own disk)")
        roots = _restrict_files(scratch, [shared, *readable], secrets)
    elif method != "landlock" and os.geteuid() == 0:
        _become_spare_user(scratch, shared)
    else:
        raise Unavailable("the kernel has no Landlock, and only root can fall back on a spare user")
    no_capabilities = (ctypes.c_uint32 * 6)()
    if _libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), no_capabilities):
        raise Unavailable("capabilities cannot be dropped")
    try:
        lasting.load()
    except OSError as error:
        raise Unavailable(f"the kernel refuses seccomp filters ({error})") from error

    def confine_fork() -> None:
        if roots:
            _close_proc(roots, scratch)
        in_fork.load()

    return confine_fork


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _has_landlock() -> bool:
    try:
        import landlock

        ctypes.set_errno(0)  # the package takes any errno, however old, for a failure
        return bool(landlock.landlock_abi_version() >= 1)
    except (ImportError, OSError, ValueError):
        return False


def _restrict_files(scratch: Path, readable: list[Path], secrets: list[Path]) -> list[str]:
    """Leaves /proc open, for each fork to narrow. Gives the folders and files beneath which all the rest lies."""
    from landlock import FSAccess, Ruleset

    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    libraries = [prefix / folder for prefix in prefixes for folder in ("lib", "lib64", "share", "fonts")]
    libraries += map(Path, [*site.getsitepackages(), site.getusersitepackages(), *_SYSTEM.split()])
    libraries = [path.resolve() for path in libraries + readable if path.exists()]
    # Another Python's copy of the bank holds the same answers as ours.
    banks = [bank for path in libraries for bank in path.glob("python3*/*-packages/autograder/bank")]
    hidden = {*secrets, *banks}
    above_hidden = {parent for secret in hidden for parent in secret.parents}

    # An editable install puts a whole checkout on the path, history and all.
    def is_library(entry: Path) -> bool:
        if entry.name.endswith("-packages") or any(map(entry.is_relative_to, libraries)):
            return True
        return entry not in above_hidden and hidden.isdisjoint([entry, *entry.parents])

    sys.path[:] = [entry for entry in sys.path if is_library(Path(entry).resolve())]
    libraries += [Path(entry).resolve() for entry in sys.path if os.path.exists(entry)]

    ctypes.set_errno(0)
    rules = Ruleset()
    for path, whole in dict(_without(libraries, hidden, above_hidden)).items():
        listing = FSAccess.READ_DIR if path.is_dir() else FSAccess(0)
        rules.allow(path, rules=listing | FSAccess.READ_FILE if whole else listing)
    rules.allow("/proc", rules=FSAccess.READ_FILE)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(scratch, rules=FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK))
    rules.apply()
    outermost = {path for path in libraries if set(path.parents).isdisjoint(libraries)}
    in_proc = [f"/proc/{name}" for name in _IN_PROC.split() if os.path.exists(f"/proc/{name}")]
    return [*map(str, outermost), os.devnull, *in_proc]


def _close_proc(roots: list[str], scratch: Path) -> None:
    """A second set of rules, which can only narrow the first. /proc/self is now this fork's own."""
    from landlock import FSAccess, Ruleset

    own = [f"/proc/{name}" for name in _OF_ITSELF.split()]
    for path in own:
        os.open(path, os.O_PATH)  # left open, or the kernel could forget the file that the rule is tied to
    ctypes.set_errno(0)
    # Any set of rules denies moves between folders unless it names them.
    rules = Ruleset(FSAccess.READ_FILE | (FSAccess.all() & FSAccess.REFER))
    rules.allow(*roots, *own, rules=FSAccess.READ_FILE)
    rules.allow(scratch)
    rules.apply()


def _without(paths: Iterable[Path], hidden: set[Path], above_hidden: set[Path]) -> Iterator[tuple[Path, bool]]:
    """Covers `paths` but not the `hidden`, since Landlock can only allow. Tells whether each is wholly covered."""
    for path in paths:
        if path in hidden or not path.exists():
            continue
        yield path, path not in above_hidden
        if path in above_hidden:
            yield from _without((child for child in path.iterdir() if not child.is_symlink()), hidden, above_hidden)


def _become_spare_user(scratch: Path, shared: Path) -> None:
    if mounts.shows_environments():
        try:
            mounts.hide_processes(_IN_PROC.split())
        except OSError as error:
            fix = "use a newer gVisor, or give the container CAP_SYS_ADMIN"
            raise Unavailable(f"/proc shows every environment, and hiding it failed ({error}; {fix})") from error
    spare = 20_000 + os.getpid() % 40_000
    os.chown(scratch, spare, spare)
    os.chown(shared, 0, spare)
    os.chmod(shared, 0o750)
    os.setgroups([])
    os.setresgid(spare, spare, spare)
    os.setresuid(spare, spare, spare)
    if not os.access(os.__file__, os.R_OK):
        raise Unavailable(f"the kernel has no Landlock, and a spare user cannot read Python in {sys.base_prefix}")


def _lasting_filter(seccomp: Any) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow_if(call: str, argument: int, values: Iterable[int], mask: int = 0xFFFFFFFF) -> None:
        for value in values:
            _add(rules, seccomp.ALLOW, call, seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value))

    _add(rules, seccomp.ALLOW, f"{_HARMLESS_CALLS} {_WARM_ONLY_CALLS} clone")
    _add(rules, seccomp.ERRNO(0), _IGNORED_CALLS)
    # Without explicit times it must fail, or Path.touch would take a missing file for present.
    _add(rules, seccomp.ERRNO(0), "utimensat", seccomp.Arg(2, seccomp.NE, 0))
    _add(rules, seccomp.ERRNO(errno.ENOTSUP), "listxattr llistxattr flistxattr")
    _add(rules, seccomp.ERRNO(errno.EPERM), "socket kill execve")
    # Landlock before its third version lets a read-only open truncate.
    modes = [os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC]
    allow_if("open", 1, modes, os.O_ACCMODE | os.O_TRUNC)
    allow_if("openat", 2, modes, os.O_ACCMODE | os.O_TRUNC)
    allow_if("prlimit64", 0, [0])
    # A datagram pair could send to any socket on the machine.
    allow_if("socketpair", 1, [socket.SOCK_STREAM], 0xF)
    # Other commands of these two can aim signals at another process.
    commands = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW".split()
    allow_if("fcntl", 1, [getattr(fcntl, f"F_{command}") for command in commands])
    requests = "FIONBIO FIOCLEX FIONCLEX FIONREAD TCGETS".split()
    allow_if("ioctl", 1, [getattr(termios, request) for request in requests])
    return rules


def _fork_filter(seccomp: Any) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    _add(rules, seccomp.ERRNO(errno.EPERM), _WARM_ONLY_CALLS)
    _add(rules, seccomp.ERRNO(errno.EPERM), "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, 0))
    return rules


def _add(rules: Any, action: int, calls: str, *conditions: Any) -> None:
    for call in calls.split():
        with contextlib.suppress(OSError):  # a call that this processor or this libseccomp does not have
            rules.add_rule(action, call, *conditions)
