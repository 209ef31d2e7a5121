"""A Matplotlib backend that ends figures when Jupyter's inline backend does, and draws no more than can show."""

from contextlib import suppress
from typing import Any

from IPython import get_ipython
from IPython.display import display
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import TightLayoutEngine

_shell: Any = get_ipython()
_tight_layout = TightLayoutEngine.execute


def show(*_: Any, **__: Any) -> None:
    for manager in Gcf.get_all_fig_managers():
        figure = manager.canvas.figure
        resizes = figure.get_constrained_layout() or figure.get_tight_layout()
        resizes = resizes or any(axes.get_aspect() != "auto" for axes in figure.axes)
        if _shell.layout == "measured" or (_shell.layout == "sized" and resizes):
            with suppress(Exception):  # Jupyter only prints an error in drawing
                figure.draw_without_rendering()
        _colour(figure)
        if _shell.is_capturing:
            display(figure)
    Gcf.destroy_all()


def _colour(figure: Any) -> None:
    """Drawing turns each collection's values into colours, which a test may read."""
    for axes in figure.axes:
        for collection in axes.collections:
            with suppress(Exception):
                collection.update_scalarmappable()


def _lay_out(engine: TightLayoutEngine, figure: Any) -> None:
    if _shell.layout != "unseen":
        _tight_layout(engine, figure)


def _end_cell() -> None:
    if any(isinstance(manager, _Manager) for manager in Gcf.get_all_fig_managers()):
        show()


class _Manager(FigureManagerBase):
    def show(self) -> None:
        pass


class FigureCanvas(FigureCanvasAgg):
    manager_class = _Manager

    def draw(self) -> None:
        """seaborn calls this to place labels. `savefig` does not come through here."""
        if _shell.layout != "unseen":
            super().draw()
        else:
            _colour(self.figure)
            self.figure.stale = False

    def draw_idle(self, *_: Any, **__: Any) -> None:
        pass


TightLayoutEngine.execute = _lay_out  # type: ignore[method-assign,assignment]
_shell.events.register("post_execute", _end_cell)
