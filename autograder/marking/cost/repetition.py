"""Finds what makes a costly line run again and again."""

from autograder.protocol.messages import Reading, is_loop, lines_of, locate

_MAX_CALLERS = 10
_FASTER = 1.2


def repeating(site: str, before: Reading, now: Reading) -> str:
    """The site of a loop that turns more often at the larger size, or of a recursive call. Or nothing.

    It is the outermost such loop around the line, or else around the call that leads there most often.
    """
    growing = {other: turns for other, turns in now.turns.items() if turns > before.turns.get(other, 0)}

    def rate(other: str) -> float:
        return growing.get(other, 1) / max(before.turns.get(other, 1), 1)

    for _ in range(_MAX_CALLERS):
        file, line = locate(site)
        around = [other for other in growing if other != site and locate(other)[0] == file and line in lines_of(other)]
        home = min((other for other in around if not is_loop(other)), key=lambda f: len(lines_of(f)), default="")
        # A loop that only keeps pace with the calls of its function repeats nothing.
        if loops := [loop for loop in around if is_loop(loop) and rate(loop) > _FASTER * rate(home)]:
            return min(loops, key=growing.__getitem__)
        if not home:
            break
        function = lines_of(home)
        callers = {
            caller: count for (caller, called), count in now.calls.items() if locate(called) == (file, function.start)
        }
        site = max(callers, key=callers.__getitem__, default="")
        if locate(site)[0] == file and locate(site)[1] in function:
            return site
    return ""
