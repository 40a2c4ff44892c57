"""The headline figures as an SVG: a panel of bars for each, on a scale of its own."""

from html import escape

from contenders import CONTENDERS
from report import number
from schedule import Results
from targets import ROWS, Row

PANELS = ["task", "task KB", "cold", "click", "table snapshot", "table MiB"]
COLUMNS, PANEL_WIDTH, PANEL_HEIGHT = 2, 430, 158
MARGIN, LABEL_WIDTH, LONGEST_BAR, BAR_STEP = 20, 112, 236, 22
STYLE = "text{font:13px sans-serif;fill:#24292f}.strong{font-weight:bold}.bar{fill:#afb8c1}.ours{fill:#0b62c4}"


def panel(row: Row, results: Results) -> list[str]:
    medians = {key: median for key in results.contenders if (median := results.median(row.figure, key))}
    parts = [f'<text class="strong" y="13">{escape(row.title)} ({row.unit})</text>']
    for place, (key, median) in enumerate(medians.items()):
        top, length = 25 + place * BAR_STEP, max(1, median / max(medians.values()) * LONGEST_BAR)
        bar = "ours" if key == "cloche" else "bar"
        parts += [
            f'<text y="{top + 12}">{escape(CONTENDERS[key].name)}</text>',
            f'<rect class="{bar}" x="{LABEL_WIDTH}" y="{top}" width="{length:.1f}" height="15"/>',
            f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{top + 12}">{number(median)}</text>',
        ]
    return parts


def svg(results: Results) -> str:
    rows = {row.figure: row for row in ROWS}
    width, height = MARGIN + COLUMNS * PANEL_WIDTH, 2 * MARGIN + len(PANELS) // COLUMNS * PANEL_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        "<title>Cloche beside raw CDP and three peers</title>",
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for place, figure in enumerate(PANELS):
        left, top = MARGIN + place % COLUMNS * PANEL_WIDTH, MARGIN + place // COLUMNS * PANEL_HEIGHT
        parts += [f'<g transform="translate({left} {top})">', *panel(rows[figure], results), "</g>"]
    parts.append(f'<text x="{MARGIN}" y="{height - 14}">Medians. Shorter is better. Each panel has its own scale.</text>')
    return "\n".join([*parts, "</svg>\n"])
