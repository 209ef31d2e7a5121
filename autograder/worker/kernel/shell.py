"""IPython, as a notebook sees it under Jupyter, but with no one watching: nothing is displayed or kept."""

import builtins
import fnmatch
import os
import warnings
from collections.abc import Callable
from types import CodeType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.files.text import sendable
from autograder.protocol.messages import Layout, Obstacle
from autograder.worker.kernel import commands

BACKEND = "module://autograder.worker.kernel.figures"


class _Hook(DisplayHook):
    def __call__(self, result: Any = None) -> None:
        self.check_for_underscore()
        if result is not None and not self.quiet():
            self.update_user_ns(result)
            self.fill_exec_result(result)


class _Publisher(DisplayPublisher):
    def publish(self, *_: Any, **__: Any) -> None:
        pass

    clear_output = publish


class _Database(dict[str, Any]):
    """What `%store` keeps. It lasts for one run."""

    def keys(self, pattern: str = "*") -> Any:
        return fnmatch.filter(self, pattern)


class ZMQInteractiveShell(InteractiveShell):
    """Libraries tell a notebook from a terminal by this name and by `kernel`. pandas prints differently in each."""

    kernel = None
    layout: Layout = "measured"
    may_run: Callable[[], bool]
    """Asked before each top-level statement."""
    not_honoured: Callable[[Obstacle], None]
    cell_file = ""
    """The name under which the latest cell was compiled."""
    _nested = False

    def init_ipython_dir(self, ipython_dir: Any) -> None:
        pass

    def init_profile_dir(self, profile_dir: Any) -> None:
        self.db = _Database()

    def _nothing(self, *_: Any, **__: Any) -> None:
        pass

    init_virtualenv = init_completer = showtraceback = showsyntaxerror = show_usage_error = _nothing
    showindentationerror = enable_gui = ask_exit = _nothing

    def _format_exception_for_storage(self, *_: Any) -> dict[str, Any]:
        """IPython 9 colours each traceback for its history, which takes longer than a light notebook does."""
        return {}

    async def run_code(self, code_obj: CodeType, result: Any = None, *, async_: bool = False) -> bool:
        nested = self._nested
        if not nested and not self.may_run():
            return False
        if not nested:
            self.cell_file = code_obj.co_filename
        self._nested = True
        try:
            return bool(await super().run_code(code_obj, result, async_=async_))
        finally:
            self._nested = nested

    @property
    def is_capturing(self) -> bool:
        return not isinstance(self.display_pub, _Publisher)

    async def run_in_loop(self, source: str) -> ExecutionResult:
        """As ipykernel runs a cell: inside the event loop, on which a cell that awaits is a task."""
        cell = self.transform_cell(source) if "await" in source or "async" in source else ""
        if not (cell and self.should_run_async(source, transformed_cell=cell)):
            return self.run_cell(source, store_history=True)
        try:
            return await self.run_cell_async(source, store_history=True, transformed_cell=cell)
        finally:
            self.events.trigger("post_execute")

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        import matplotlib

        matplotlib.use("agg" if gui == "agg" else BACKEND)
        return None, "inline"

    def system(self, cmd: str) -> None:
        self._command(cmd, output_is_used=False)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self._command(cmd, output_is_used=True)
        return SList()

    def _command(self, line: str, output_is_used: bool) -> None:
        line = self.var_expand(line, depth=2)
        if output_is_used or not commands.emulate(line):
            self.not_honoured(Obstacle(f"the shell line `{sendable(line, 200)}` was not run"))


def new_shell() -> ZMQInteractiveShell:
    os.environ["MPLBACKEND"] = BACKEND
    config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
    shell = ZMQInteractiveShell.instance(config=config, displayhook_class=_Hook, display_pub_class=_Publisher)
    assert shell.display_formatter and shell.extension_manager
    render = shell.display_formatter.format
    vars(shell.display_formatter)["format"] = lambda *args, **kw: (
        render(*args, **kw) if shell.is_capturing else ({}, {})
    )
    shell.extension_manager.load_extension("storemagic")
    for magic in ("autosave", "clear", "connect_info", "less", "man", "more"):  # the kernel's own
        shell.register_magic_function(shell._nothing, "line", magic)
    vars(builtins)["get_ipython"] = shell.get_ipython
    # A test may record warnings, which the sandbox ignores. These are Python's own defaults.
    warnings.simplefilter("default")
    for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
        warnings.simplefilter("ignore", category)
    warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
    return shell
