"""How much of a figure's layout a notebook could notice."""

import re

from autograder.protocol.messages import Layout

# Where things lie in a figure reaches a program only through these.
_MEASURES = re.compile(
    r"get_\w{0,40}(position|bbox|extent|size_inches|figwidth|figheight|transform)"
    r"|\.(bbox|canvas|subplotpars|trans[A-Z]|properties)|\b(getp|imread|PIL|cv2|imageio|skimage)\b"
)
# The room that axes have decides their ticks, and typesetting TeX can raise an error.
_NEEDS_ROOM = re.compile(r"get_\w{0,40}(tick|rotation|children|gridlines|offset_text)|ticks\(\s*\)|findobj|usetex|\$")


def layout_use(code: str) -> Layout:
    """Laying figures out is a third of a plot-heavy notebook's time, and is left out where nothing could tell."""
    if _MEASURES.search(code):
        return "measured"
    return "sized" if _NEEDS_ROOM.search(code) else "unseen"
