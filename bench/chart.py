#!/usr/bin/env python3
"""Draws the benchmark's ratios: chart.py <figures.md >speed.svg

There is a bar for each row with a ratio in these tables, on a log scale.
"""

import html
import math
import sys
from collections.abc import Iterable

TABLES = (
    "Programs on the GPU",
    "Programs on the CPUs",
    "On the GPU",
    "On the CPUs",
    "Tensors and transforms",
)
WIDTH, LINE, MIDDLE, PER_DOUBLING, MOST_DOUBLINGS = 1040, 17, 840, 50, 3
FASTER, SLOWER, GRID = "#2a7ab0", "#d1602a", "#cccccc"


def read_ratios(lines: Iterable[str]) -> dict[str, list[tuple[float, str]]]:
    tables: dict[str, list[tuple[float, str]]] = {title: [] for title in TABLES}
    title = ""
    for line in lines:
        if line.startswith("## "):
            title = line[3:].strip()
        cells = [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]
        if title in tables and len(cells) > 3 and cells[3][:1].isdigit():
            baseline = cells[2].rpartition(":")[0]
            tables[title].append((float(cells[3]), f"{cells[0]} / {baseline}"))
    return tables


def text(x: float, y: float, words: str, anchor: str, weight: str = "normal") -> str:
    style = f'text-anchor="{anchor}" font-weight="{weight}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{html.escape(words)}</text>'


def bar(y: int, ratio: float, label: str) -> list[str]:
    doublings = math.log2(min(max(ratio, 2**-MOST_DOUBLINGS), 2**MOST_DOUBLINGS))
    left, right = sorted((MIDDLE, MIDDLE + PER_DOUBLING * doublings))
    box = f'x="{left:.0f}" y="{y - 10}" width="{max(right - left, 1):.0f}" height="12"'
    return [
        text(MIDDLE - PER_DOUBLING * MOST_DOUBLINGS - 8, y, label, "end"),
        f'<rect {box} fill="{SLOWER if ratio > 1 else FASTER}"/>',
        text(right + 4, y, f"{ratio:g}", "start"),
    ]


def draw(tables: dict[str, list[tuple[float, str]]]) -> str:
    shapes, y = [], 2 * LINE
    for title, rows in tables.items():
        y += 2 * LINE
        shapes.append(text(8, y, title, "start", "bold"))
        for ratio, label in sorted(rows):
            y += LINE
            shapes += bar(y, ratio, label)
    axis = [text(MIDDLE, LINE, "Pleiad's time over the baseline's; left is faster", "middle")]
    for doublings in range(-MOST_DOUBLINGS, MOST_DOUBLINGS + 1):
        x = MIDDLE + PER_DOUBLING * doublings
        axis.append(text(x, 2 * LINE + 4, f"{2**doublings:g}", "middle"))
        axis.append(f'<path d="M{x} {3 * LINE}V{y + 6}" stroke="{GRID}"/>')
    size = f'width="{WIDTH}" height="{y + LINE}"'
    top = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([top, f'<rect {size} fill="white"/>', *axis, *shapes, "</svg>"])


if __name__ == "__main__":
    print(draw(read_ratios(sys.stdin)))
