"""Finds what makes a costly line run again and again."""

from autograder.protocol.messages import Reading, is_loop, lines_of, locate

_MAX_CALLERS = 10


def repeating(site: str, before: Reading, now: Reading) -> str:
    """The site of a loop that turns more often at the larger size, or of a recursive call. Or nothing.

    It is the outermost such loop around the line, or else around the call that leads there most often.
    """
    growing = {other: turns for other, turns in now.turns.items() if turns > before.turns.get(other, 0)}
    for _ in range(_MAX_CALLERS):
        file, line = locate(site)
        around = [other for other in growing if other != site and locate(other)[0] == file and line in lines_of(other)]
        if loops := [*filter(is_loop, around)]:
            return min(loops, key=growing.__getitem__)
        if not around:
            break
        function = min(map(lines_of, around), key=len)
        callers = {
            caller: count for (caller, called), count in now.calls.items() if locate(called) == (file, function.start)
        }
        site = max(callers, key=callers.__getitem__, default="")
        if locate(site)[0] == file and locate(site)[1] in function:
            return site
    return ""
