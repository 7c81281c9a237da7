"""Has IPython also show tables, charts, lists and dictionaries as data."""

import json
import math
import re
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.formatters import BaseFormatter

MAX_VALUES = 500_000
UNIT = re.compile(r"\s\((.*?)\)|\[(.*?)\]")

Data = dict[str, Any]


def install(shell: Any) -> None:
    formatters = shell.display_formatter.formatters
    usual = formatters["application/json"]
    formatters["application/json"] = formatter(
        lambda value: usual(value) or plain(value)
    )
    formatters["application/vnd.cubby.table+json"] = formatter(table)
    formatters["application/vnd.cubby.chart+json"] = formatter(figure)


def formatter(describe: Callable[[Any], Any]) -> Any:
    """Not registered by type, since matplotlib clears all that is for its figures."""

    class Formatter(BaseFormatter):
        def __call__(self, value: Any) -> Any:
            try:
                return describe(value)
            except Exception:
                return None  # It is still shown in its other formats.

    return Formatter()


def is_a(value: Any, module: str, name: str) -> bool:
    """Imports nothing, so that a kernel starts quickly."""
    return module in sys.modules and isinstance(
        value, getattr(sys.modules[module], name)
    )


def plain(value: Any) -> Any:
    if isinstance(value, (dict, list)) and len(value) <= MAX_VALUES:
        return json.loads(json.dumps(value, allow_nan=False))
    return None


def table(value: Any) -> Data | None:
    if not is_a(value, "pandas", "DataFrame") or value.size > MAX_VALUES:
        return None
    options = {"date_format": "iso", "double_precision": 15, "default_handler": str}
    return {
        str(name): json.loads(column.to_json(orient="values", **options))
        for name, column in value.items()
    }


def figure(value: Any) -> Data | None:
    if not is_a(value, "matplotlib.figure", "Figure"):
        return None
    charts = [chart(axes) for axes in value.axes if axes.get_label() != "<colorbar>"]
    if len(charts) == 1:
        return charts[0]
    return {"type": "superchart", "title": value.get_suptitle(), "elements": charts}


def chart(axes: Any) -> Data:
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer
    from matplotlib.patches import Wedge

    about = {"title": axes.get_title() or None}
    if axes.patches and all(isinstance(each, Wedge) for each in axes.patches):
        return about | {"type": "pie", "elements": list(map(wedge, axes.patches))}
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        label = axis.get_label_text()
        unit = UNIT.search(label)
        about[name + "_label"] = label or None
        about[name + "_unit"] = unit and (unit[1] or unit[2])
    groups = [each for each in axes.containers if isinstance(each, BarContainer)]
    clouds = [each for each in axes.collections if isinstance(each, PathCollection)]
    if groups:
        return about | {"type": "bar", "elements": bars(axes, groups)}
    if found := boxes(axes):
        return about | {"type": "box_and_whisker", "elements": found}
    lines = [(each.get_label(), each.get_xydata()) for each in axes.lines]
    series = [(each.get_label(), each.get_offsets()) for each in clouds] or lines
    if not 0 < sum(len(points) for _, points in series) <= MAX_VALUES // 2:
        return {"type": "unknown", "title": about["title"], "elements": []}
    x, y = reader(axes.xaxis), reader(axes.yaxis)
    kind = "scatter" if clouds else "line"
    elements = [
        {
            "label": named(label, f"{'Group' if clouds else 'Line'} {at}"),
            "points": [[x(across), y(up)] for across, up in points],
        }
        for at, (label, points) in enumerate(series)
    ]
    ticks = scale("x", axes.xaxis) | scale("y", axes.yaxis)
    return about | ticks | {"type": kind, "elements": elements}


def named(label: str, otherwise: str) -> str:
    return otherwise if not label or label.startswith("_") else label


def number(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def scale_of(axis: Any) -> str:
    converter = (
        axis.get_converter() if hasattr(axis, "get_converter") else axis.converter
    )
    kind = type(converter).__name__
    if "Date" in kind:
        return "datetime"
    return "categorical" if "Category" in kind else str(axis.get_scale())


def reader(axis: Any) -> Callable[[Any], Any]:
    """Turns a coordinate back into what was plotted."""
    from matplotlib.dates import num2date

    kind = scale_of(axis)
    if kind == "datetime":
        return lambda at: num2date(at).replace(tzinfo=None).isoformat()
    return (lambda at: tick_at(axis, at)) if kind == "categorical" else number


def scale(name: str, axis: Any) -> Data:
    read = reader(axis) if scale_of(axis) == "datetime" else number
    return {
        name + "_scale": scale_of(axis),
        name + "_ticks": list(map(read, axis.get_ticklocs())),
        name + "_tick_labels": [each.get_text() for each in axis.get_ticklabels()],
    }


def tick_at(axis: Any, at: float) -> str:
    """The label of the tick that stands for a place, or else the place itself."""
    labels = (str(each.get_text()) for each in axis.get_ticklabels())
    ticks = zip(map(float, axis.get_ticklocs()), labels)
    away, label = min(
        ((abs(place - at), text) for place, text in ticks), default=(0, "")
    )
    chosen = "Auto" not in type(axis.get_major_locator()).__name__
    return label if label and (chosen or away == 0) else f"{at:g}"


def wedge(part: Any) -> Data:
    angle = abs(part.theta2 - part.theta1)
    return {"label": part.get_label(), "angle": number(angle), "radius": number(part.r)}


def bars(axes: Any, groups: list[Any]) -> list[Data]:
    found = []
    for at, group in enumerate(groups):
        lying = group.orientation == "horizontal"
        name = named(group.get_label(), f"Group {at}")
        for bar, value in zip(group.patches, group.datavalues):
            middle = bar.get_center()[int(lying)]
            label = tick_at(axes.yaxis if lying else axes.xaxis, middle)
            found.append({"label": label, "value": number(value), "group": name})
    return found


def boxes(axes: Any) -> list[Data]:
    """A box plot keeps no data, only what it drew: for each box, whiskers, caps, a median and fliers."""
    filled = [each.get_path().vertices for each in axes.patches]
    lines = [each.get_xydata() for each in axes.lines]
    each_box = 6 if filled else 7
    if not lines or len(lines) % each_box:
        return []
    found = []
    for at in range(0, len(lines), each_box):
        low, high, *caps, median, fliers = lines[at : at + each_box][-6:]
        if any(len(part) != 2 for part in (low, high, *caps, median)):
            return []
        along = int(median[0][1] == median[1][1])
        place = low[0][1 - along]
        if any(point[1 - along] != place for point in (*low, *high, *fliers)):
            return []
        found.append(
            {
                "label": tick_at(axes.xaxis if along else axes.yaxis, place),
                "min": number(low[1][along]),
                "first_quartile": number(low[0][along]),
                "median": number(median[0][along]),
                "third_quartile": number(high[0][along]),
                "max": number(high[1][along]),
                "outliers": [number(point[along]) for point in fliers],
            }
        )
    return found
