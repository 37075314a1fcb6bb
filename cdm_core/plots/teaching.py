"""Charts for the teacher's pages."""

import pandas as pd
import plotly.graph_objects as go

from cdm_core.analysis.verdicts import SIGNS, VERDICTS
from cdm_core.plots import theme

VERDICT_COLOURS = ("#F6B26B", "#ECECEC", "#8CC3EA", "#FFFFFF")  # pale, so that dark text reads on them


def overview(counts: pd.DataFrame) -> go.Figure:
    """A bar for each skill, divided by verdict. Each part carries its verdict's sign and its count."""
    chart = theme.figure(
        100 + 44 * len(counts),
        "Students",
        barmode="stack",
        legend_traceorder="normal",
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1, "ticklabelstandoff": 8},
    )
    for verdict, sign, colour in zip(VERDICTS, SIGNS, VERDICT_COLOURS, strict=True):
        if counts[verdict].any():
            chart.add_bar(
                name=f"{sign} {verdict}",
                x=counts[verdict].tolist(),
                y=theme.labels(counts.skill),
                orientation="h",
                marker={"color": colour, "line": {"color": theme.GREY, "width": 1}},
                text=[f"{sign} {count:,}" if count else "" for count in counts[verdict]],
                textposition="inside",
                insidetextanchor="middle",
                textangle=0,
                textfont_color="#111",
                hovertemplate=f"%{{y}}<br>{verdict}: %{{x:,}}<extra></extra>",
            )
    return chart


def accuracy(skills: pd.DataFrame) -> go.Figure:
    """From a coin toss upwards: how many students in 100 a quiz places rightly on each skill."""
    chart = theme.figure(
        80 + 34 * len(skills),
        "Students placed rightly, in 100",
        xaxis_range=[48, 103],
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
        margin_t=10,
    )
    chart.add_scatter(
        x=(100 * skills.accuracy).round().tolist(),
        y=theme.labels(skills.skill),
        mode="markers+text",
        marker=theme.series(0, 13),
        texttemplate="%{x}",
        textposition="middle right",
        hovertemplate="%{y}: about %{x} in 100<extra></extra>",
    )
    return chart
