"""A small plot of measured growth against its bound, as SVG for a page or a notebook."""

import math
from html import escape

from autograder.model.results import Growth

_WIDTH, _HEIGHT = 400, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 20, 290, 30, 150


def growth_svg(growth: Growth, passed: bool) -> str:
    """Both axes are logarithmic, so a steeper line is a higher power."""
    xs = _spread(growth.sizes, _LEFT, _RIGHT)
    ys = _spread([*growth.measured, *growth.allowed], _BOTTOM, _TOP)
    yours, allowed = ys[: len(xs)], ys[len(xs) :]
    colour = "#2da44e" if passed else "#e5484d"  # these suit a light page and a dark one

    def line(heights: list[float], style: str) -> str:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, heights, strict=True))
        return f'<polyline points="{points}" fill="none" stroke-width="2" {style}/>'

    def label(x: float, y: float, text: str, fill: str = "#7d8590", anchor: str = "start") -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" fill="{fill}" text-anchor="{anchor}">{escape(text)}</text>'

    def times(values: list[float]) -> str:
        return f"{max(values[-1], 1) / max(values[0], 1):,.1f}×".replace(".0×", "×")

    # The two labels at the lines' ends must not overlap.
    gap = max(0.0, 14 - abs(yours[-1] - allowed[-1])) / 2 * (1 if yours[-1] > allowed[-1] else -1)
    subject = growth.quantity.capitalize() + (f" on line {growth.place.line}" if growth.place else "")
    title = f"{subject}, against {growth.bound}"
    parts = [
        label(_LEFT - 10, 14, title),
        f'<path d="M{_LEFT - 10} {_BOTTOM + 6}H{_RIGHT + 10}" stroke="#afb8c1"/>',
        line(allowed, 'stroke="#7d8590" stroke-dasharray="5 4"'),
        line(yours, f'stroke="{colour}"'),
        *(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>' for x, y in zip(xs, yours, strict=True)),
        *(label(x, _BOTTOM + 20, f"{size:,}", anchor="middle") for x, size in zip(xs, growth.sizes, strict=True)),
        label((_LEFT + _RIGHT) / 2, _BOTTOM + 35, f"{growth.variable} (log scales)", anchor="middle"),
        label(_RIGHT + 10, yours[-1] + 4 + gap, f"yours {times(growth.measured)}", colour),
        label(_RIGHT + 10, allowed[-1] + 4 - gap, f"bound {times(growth.allowed)}"),
    ]
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" role="img" aria-label="{escape(title)}" '
        f'style="max-width:100%;font:12px sans-serif">{"".join(parts)}</svg>'
    )


def _spread(values: list[int] | list[float], start: float, end: float) -> list[float]:
    logs = [math.log(max(value, 1)) for value in values]
    low, span = min(logs), max(max(logs) - min(logs), 1)
    return [start + (end - start) * (log - low) / span for log in logs]
