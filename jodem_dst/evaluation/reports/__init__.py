"""Self-contained HTML reports, made of sections of text, tables and plots.

Pages count turns from 1, as the demo does. JSON counts them from 0, as `Update.turn` does.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jodem_dst.core.state import Value, as_text
from jodem_dst.utils.files import replacing
from jodem_dst.utils.terminal import cell_text, plain, print_table

JGA = "Joint goal accuracy (JGA) is the share of turns after which the whole state is right."


class Figure(NamedTuple):
    """A figure's name, and a sentence that says what it is and which way is good."""

    name: str
    meaning: str


class Plot(NamedTuple):
    image: str
    """As `plots` returns it."""
    caption: str
    """What it shows, and which way is good."""


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order, and all of them as text."""

    title: str
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    plots: Sequence[Plot] = ()
    marked_row: int | None = None
    is_folded: bool = False


@dataclass(frozen=True)
class Report:
    """It opens with what was run on what, less any input that is None, and with what was found."""

    title: str
    inputs: Mapping[str, object]
    findings: tuple[str, str, str]
    sections: Sequence[Section]

    def write(self, path: Path) -> None:
        from jinja2 import Environment, PackageLoader

        environment = Environment(loader=PackageLoader(__name__, "."), autoescape=True)
        environment.filters["cell"] = cell_text
        with replacing(path) as file:
            file.write(environment.get_template("page.html").render(report=self))


def print_sections(sections: Iterable[Section]) -> None:
    for section in sections:
        print(plain(f"\n{section.title}\n{section.text}".rstrip()).plain)
        if section.rows:
            print_table(section.header, section.rows)


def figure_table(figures: Mapping[str, Figure], result: Mapping[str, Any], text: str) -> Section:
    """Tabulate these keys of a result, with their `intervals`."""
    rows = [
        (figure.name, result[key], span(result["intervals"].get(key)), figure.meaning)
        for key, figure in figures.items()
    ]
    return Section("Figures", text, ("Figure", "Value", "95% interval", "What it is"), rows)


def span(interval: Sequence[float] | None) -> str | None:
    return "{:.1f} to {:.1f}".format(*interval) if interval else None


def with_interval(value: float, interval: Sequence[float] | None, unit: str = "%") -> str:
    return f"{value:.1f}{unit}" + (f" (95% interval: {span(interval)})" if interval else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(value: Value | None) -> str:
    return as_text(value) or "(empty)"
