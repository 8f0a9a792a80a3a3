"""Plots as `data:` addresses. They use no pyplot, so they need no screen and change no setting."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jodem_dst.utils.terminal import plain

Series = Mapping[str, Sequence[float | None]]


def bars(names: Sequence[str], series: Series, unit: str) -> str:
    """Draw a group of level bars for each name. None leaves a gap, where a zero is written."""
    figure, axes = _figure(1.2 + len(names) * (0.1 + 0.15 * len(series)))
    height = 0.8 / len(series)
    for index, (name, values) in enumerate(series.items()):
        places = np.arange(len(names)) - 0.4 + height * (index + 0.5)
        drawn = axes.barh(places, np.array(values, float), height, label=name)
        axes.bar_label(drawn, ["" if v is None else f"{v:.1f}" for v in values], size=7, padding=2)
    axes.set_yticks(range(len(names)), _labels(names), parse_math=False)
    axes.margins(x=0.08)
    axes.set(xlabel=unit, ylim=(len(names) - 0.4, -0.6))
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=len(series))
    return _address(figure)


def lines(x: Sequence[float], series: Series, x_unit: str, y_unit: str) -> str:
    """Draw a line for each series. None leaves a gap."""
    figure, axes = _figure(3.4)
    for name, values in series.items():
        axes.plot(x, np.array(values, float), marker="o", label=name)
    axes.set(xlabel=x_unit, ylabel=y_unit, ylim=(0, 102))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return _address(figure)


def heat_strip(words: Sequence[str], weights: Sequence[float], title: str) -> str:
    """Shade each word by its weight, from 0 to 1."""
    figure, axes = _figure(1.9)
    axes.imshow([weights], cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(words)), _labels(words), rotation=90, size=7, parse_math=False)
    axes.set_yticks([])
    axes.set_title(plain(title).plain, parse_math=False, size=10)
    return _address(figure)


def _labels(names: Sequence[str]) -> list[str]:
    return [plain(name[:40]).plain for name in names]


def _figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, height), layout="constrained")
    return figure, figure.add_subplot()


def _address(figure: Figure) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # About letters that the font lacks.
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
