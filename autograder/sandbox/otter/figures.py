"""A Matplotlib backend that ends figures when Jupyter's inline backend does, without drawing them."""

from typing import Any

from IPython import get_ipython
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg


def show(*_: Any, **__: Any) -> None:
    for manager in Gcf.get_all_fig_managers():
        for axes in manager.canvas.figure.axes:
            for collection in axes.collections:
                collection.update_scalarmappable()  # drawing would turn their values into colours
    Gcf.destroy_all()


def _end_cell() -> None:
    if any(isinstance(manager, _Manager) for manager in Gcf.get_all_fig_managers()):
        show()


class _Manager(FigureManagerBase):
    def show(self) -> None:
        pass


class FigureCanvas(FigureCanvasAgg):
    manager_class = _Manager

    def draw_idle(self, *_: Any, **__: Any) -> None:
        pass


if shell := get_ipython():
    shell.events.register("post_execute", _end_cell)
