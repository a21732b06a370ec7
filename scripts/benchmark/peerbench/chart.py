"""The bar chart of the trees, as plain SVG."""

from collections.abc import Iterable
from html import escape

from .results import Row

WIDTH, LEFT, RIGHT, TOP = 760, 84, 44, 84
BAR, GAP = 13, 16
# Mid-tones on no background, which read on white and on black pages alike.
INK = "#768390"
COLOURS = ["#2f81f7", "#d9822b", "#a371f7", "#3fa46a", "#8b949e"]
NOTES = {"b3sum": " (BLAKE3)"}

Speeds = dict[str, dict[str, float]]  # bytes per second, by tree and contender


def speeds_in(rows: Iterable[Row]) -> Speeds:
    """fhash's first race sets its bar. Each peer's follows from the ratio in its own race."""
    speeds: Speeds = {}
    for row in rows:
        if row.figure and row.figure.bars:
            bars = speeds.setdefault(row.work.strip("`"), {"fhash": row.figure.bars["fhash"]})
            for name in row.figure.bars:
                bars.setdefault(name, bars["fhash"] / row.figure.value)
    return speeds


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 2}" rx="2"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def svg(speeds: Speeds, machine: str) -> str:
    title = "SHA-256 of a file tree, GB/s (longer is faster)"
    names = dict.fromkeys(name for bars in speeds.values() for name in bars)
    colours = dict(zip(names, COLOURS, strict=False))
    scale = (WIDTH - LEFT - RIGHT) / max(max(bars.values()) for bars in speeds.values())
    shapes = [
        f"<title>{title}</title>",
        text(LEFT, 22, title, 'font-size="16" font-weight="bold"'),
        text(LEFT, 41, f"Warm cache, each tool given all cores. {machine}."),
    ]
    x = LEFT
    for name, colour in colours.items():
        label = name + NOTES.get(name, "")
        shapes += [bar(x, 56, BAR - 2, colour), text(x + 16, 66, label)]
        x += 40 + round(6.2 * len(label))
    y = TOP
    for tree, bars in speeds.items():
        middle = y + len(bars) * BAR / 2 + 3
        shapes.append(text(LEFT - 10, middle, tree, 'text-anchor="end" font-weight="bold"'))
        for name, speed in bars.items():
            style = 'font-size="11"' + (' font-weight="bold"' if name == "fhash" else "")
            shapes.append(bar(LEFT, y, speed * scale, colours[name]))
            shapes.append(text(LEFT + speed * scale + 5, y + BAR - 3, f"{speed / 1e9:.2f}", style))
            y += BAR
        y += GAP
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{y}" '
        f'viewBox="0 0 {WIDTH} {y}" font-family="Helvetica, Arial, sans-serif" font-size="12" '
        f'fill="{INK}">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
