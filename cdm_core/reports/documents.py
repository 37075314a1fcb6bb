"""Self-contained HTML from the templates in html/. All text is escaped, and the documents hold no script."""

from pathlib import Path
from typing import Any

import jinja2

from cdm_core.analysis.verdicts import CAUTION, FRAGILE, GROUPS, SIGNS, VERDICTS
from cdm_core.plots.teaching import VERDICT_COLOURS
from cdm_core.teaching.view import name_list

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "html"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    CAUTION=CAUTION, FRAGILE=FRAGILE, GROUPS=GROUPS, SIGNS=SIGNS, VERDICTS=VERDICTS, COLOURS=VERDICT_COLOURS
)
_TEMPLATES.filters["name_list"] = name_list


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(f"{template}.html").render(values).encode(errors="replace")
