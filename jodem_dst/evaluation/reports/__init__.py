"""Self-contained HTML reports, made of sections of text, tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from jodem_dst.utils.files import replacing
from jodem_dst.utils.terminal import cell_text


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order, and all of them as text."""

    title: str
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    plots: Sequence[str] = ()
    """Images, as `plots` returns them."""
    marked_row: int | None = None
    is_folded: bool = False


def write_report(path: Path, title: str, sections: Sequence[Section]) -> None:
    environment = Environment(loader=PackageLoader(__name__, "."), autoescape=True)
    environment.filters["cell"] = cell_text
    with replacing(path) as file:
        file.write(environment.get_template("page.html").render(title=title, sections=sections))
