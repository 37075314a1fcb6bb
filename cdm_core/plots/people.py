"""Charts of students and of shares of students."""

from collections.abc import Callable
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cdm_core.arrays import Floats
from cdm_core.data.responses import with_ids_of_namesakes
from cdm_core.plots import theme

MOST_NAMED_ROWS = 60
MOST_ROWS = 3000
_MOST_BARS = 40


def heatmap(
    students: pd.DataFrame, of_skills: bool = True, in_words: Callable[[Floats], np.ndarray] | None = None
) -> go.Figure:
    """Rows of `student`, `id` and probabilities. A few rows are named and numbered; very many are averaged in bands."""
    values = students.iloc[:, 2:].to_numpy(float)
    named = len(students) <= MOST_NAMED_ROWS
    if len(students) > MOST_ROWS:
        band = -(-len(students) // MOST_ROWS)
        values = pd.DataFrame(values).groupby(np.arange(len(values)) // band).mean().to_numpy()
        rows = [
            f"mean of rows {first + 1:,} to {min(first + band, len(students)):,}"
            for first in range(0, len(students), band)
        ]
    else:
        rows = theme.labels(with_ids_of_namesakes(students.iloc[:, 0], students.iloc[:, 1]))
    chart = theme.figure(
        max(240, 90 + 24 * len(rows)) if named else 640,
        y="" if named else f"{len(students):,} students, in the chosen order",
        xaxis={"type": "category", "side": "top", "showgrid": False},
        yaxis={
            "type": "category",
            "autorange": "reversed",
            "showticklabels": named,
            "showgrid": False,
            "dtick": 1 if named else None,
        },
    )
    columns = ["<br>".join(wrap(label, 14, break_long_words=False)) for label in theme.labels(students.columns[2:])]
    chart.add_heatmap(
        z=values.round(3).astype(np.float32),
        x=columns,
        y=rows,
        zmin=0,
        zmax=1,
        colorscale=theme.MASTERY_SCALE if of_skills else theme.SHARE_SCALE,
        colorbar={"thickness": 12, "lenmode": "pixels", "len": 180, "y": 1, "yanchor": "top", "outlinewidth": 0},
        xgap=2,
        ygap=2 * named,
        hoverongaps=False,
        hovertemplate="%{y}<br>%{x}: %{z:.2f}<extra></extra>",
    )
    if named:
        row, column = np.nonzero(np.isnan(values))
        chart.update_traces(
            text=np.where(np.isnan(values), "", (in_words or _in_figures)(values)),
            texttemplate="%{text}",
            textfont_color="#111",
        )
        chart.add_scatter(
            x=np.array(columns)[column],
            y=np.array(rows)[row],
            mode="text",
            text="not assessed",
            textfont={"color": theme.GREY, "size": 11},
            hoverinfo="skip",
        )
        chart.update_layout(
            xaxis_range=[-0.5, len(columns) - 0.5], yaxis={"autorange": False, "range": [len(rows) - 0.5, -0.5]}
        )
    return chart


def _in_figures(values: Floats) -> np.ndarray:
    return np.char.mod("%.2f", values)


def shares(table: pd.DataFrame, axis_title: str) -> go.Figure:
    """Bars with intervals for the rows named in the first column. Of very many rows, the largest."""
    shown = table if len(table) <= _MOST_BARS else table.nlargest(_MOST_BARS, "estimate")
    chart = theme.figure(
        110 + 26 * len(shown),
        axis_title if len(shown) == len(table) else f"{axis_title} (the {len(shown)} largest of {len(table):,})",
        xaxis={"tickformat": ".0%", "rangemode": "tozero"},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
        margin_t=10,
    )
    chart.add_bar(
        x=shown.estimate,
        y=theme.labels(shown.iloc[:, 0]),
        orientation="h",
        error_x=theme.interval(shown),
        marker_color=theme.SKY,
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    return chart
