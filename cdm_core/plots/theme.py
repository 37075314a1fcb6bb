"""The one look that all figures share. It works on light and dark pages, and for colour-blind readers."""

import html
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
GREY = "#8A8F98"
FAINT = "rgba(138, 143, 152, 0.25)"
SERIES = [BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY, YELLOW]
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star"]
MASTERY_SCALE = [[0, "#F0993E"], [0.5, "#F4F4F4"], [1, "#3F93D1"]]
SHARE_SCALE = [[0, "#F4F4F4"], [1, "#3F93D1"]]
CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["lasso2d", "select2d"]}

_AXIS = {"gridcolor": FAINT, "zeroline": False, "automargin": True}
_TEMPLATE = {
    "layout": {
        "colorway": SERIES,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "sans-serif", "size": 13},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_LONGEST_LABEL = 36


def figure(height: int, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """An empty figure. The template is explicit because importing Streamlit changes plotly's default."""
    base = {
        "template": _TEMPLATE,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x}},
        "yaxis": {"title": {"text": y}},
    }
    return go.Figure(layout=base).update_layout(**layout)


def series(number: int, size: int = 8) -> dict[str, Any]:
    """A marker whose shape differs as well as its colour."""
    return {"color": SERIES[number % len(SERIES)], "symbol": SYMBOLS[number % len(SYMBOLS)], "size": size}


def text(value: object) -> str:
    """Users' words, safe from plotly's pseudo-HTML, templates and formulas."""
    return html.escape(str(value), quote=False).replace("%{", "%\u200b{").replace("$", "&#36;")


def labels(values: Iterable[object], longest: int = _LONGEST_LABEL) -> list[str]:
    """Safe, short and distinct: plotly merges categories with equal labels."""
    seen: Counter[str] = Counter()
    shown = []
    for value in map(str, values):
        short = value if len(value) <= longest else value[: longest - 1] + "…"
        seen[short] += 1
        shown.append(text(short) + "\u200b" * (seen[short] > 1) + f" ({seen[short]})" * (seen[short] > 1))
    return shown


def interval(table: pd.DataFrame, colour: str = GREY) -> dict[str, Any]:
    """Error bars from the columns `estimate`, `lower` and `upper`."""
    above, below = table.upper - table.estimate, table.estimate - table.lower
    return {"array": above, "arrayminus": below, "symmetric": False, "color": colour, "thickness": 1.2, "width": 0}


def guide(chart: go.Figure, x: tuple[float, float], y: tuple[float, float]) -> None:
    line = {"color": GREY, "width": 1, "dash": "dot"}
    chart.add_shape(type="line", x0=x[0], x1=x[1], y0=y[0], y1=y[1], line=line, layer="below")
