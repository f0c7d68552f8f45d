"""The charts of a run, as ECharts takes them."""

from collections.abc import Sequence
from typing import Any

from cunning.inspector.training.summary import RuleSummary
from cunning.lab.evolve.history import Generation
from cunning.lab.train.curves import Point

Chart = dict[str, Any]

COLOURS = ("#56b4e9", "#e69f00", "#2fbf93", "#f0e442", "#cc79a7", "#ff7a45")  # after Okabe and Ito
GREY, _TEXT, _GRID = "#566173", "#9aa5b5", "#262d39"
_MAX_POINTS = 120
_EXPLORING, _JUDGED = "in training, which tries bad choices too", "before and after"
_RARE = 0.01  # of its file's actions: where such a rule's weight went hardly matters


def interval_chart(title: str, points: Sequence[Point], judged: Sequence[Point], is_share: bool) -> Chart:
    """`judged` are the team before and after, in fights that training never saw."""
    scale = 100 if is_share else 1

    def pairs(value: Any, own: Sequence[Point]) -> list[list[float]]:
        return [[round(point.fight), round(scale * value(point), 3)] for point in own]

    # A band needs two points, so that of a lone one spans its fights.
    edges = points if points[1:] else [points[0]._replace(fight=fight) for fight in (1, 2 * points[0].fight - 1)]
    band = {"stack": "band", "stackStrategy": "all", "lineStyle": {"opacity": 0}, "tooltip": {"show": False}}
    lines = [
        _line("", pairs(lambda point: point.low, edges), GREY) | band,
        _line("", pairs(lambda point: point.high - point.low, edges), COLOURS[0])
        | band
        | {"areaStyle": {"opacity": 0.18}},
        _line(_EXPLORING, pairs(lambda point: point.value, points), COLOURS[0]) | {"showSymbol": True},
    ]
    if judged:
        marks = [[point.fight, round(scale * point.value, 3)] for point in judged]
        lines.append({"type": "scatter", "name": _JUDGED, "data": marks, "color": COLOURS[1], "symbol": "diamond"})
        lines[-1] |= {"symbolSize": 14, "itemStyle": {"opacity": 1}, "clip": False}
    heading = f"{title}{', %' if is_share else ''}, with its 95% interval"
    chart = _chart(heading, "fight", lines, {"min": 0, "max": 100} if is_share else {})
    chart["legend"] |= {"data": [line["name"] for line in lines[2:]], "itemStyle": {}, "selectedMode": False}
    return chart


def colours_of(rules: Sequence[RuleSummary]) -> list[str]:
    """The rules whose weights moved most stand out, unless they were seldom chosen."""
    moves = {at: abs(rule.weights[-1] - rule.weights[0]) for at, rule in enumerate(rules) if rule.weights}
    rare = {at for at, rule in enumerate(rules) if rule.share is not None and rule.share < _RARE}
    ranked = sorted(filter(moves.get, moves), key=lambda at: (at in rare, -moves[at]))
    highlighted = dict(zip(ranked, COLOURS, strict=False))
    return [highlighted.get(at, GREY) for at in range(len(rules))]


def weights_chart(fights: Sequence[int], rules: Sequence[RuleSummary]) -> Chart:
    kept = sorted({*range(0, len(fights), 1 + len(fights) // _MAX_POINTS), len(fights) - 1})
    lines = [
        _line(rule.label, [[fights[at], round(rule.weights[at], 3)] for at in kept], colour)
        | {"z": 2 if colour == GREY else 3, "emphasis": {"focus": "series"}, "showSymbol": True, "symbolSize": 1}
        for rule, colour in zip(rules, colours_of(rules), strict=True)
        if rule.weights
    ]
    numbers = ", and of numbers as a share of their range" if any(rule.is_number for rule in rules) else ""
    chart = _chart(f"Its best guess of the weights{numbers}", "fight", lines, {})
    chart["tooltip"]["trigger"] = "item"
    chart["legend"]["data"] = [line["name"] for line in lines if line["color"] != GREY]
    return chart


def generations_chart(generations: Sequence[Generation]) -> Chart:
    lines = []
    for index, series in enumerate(dict.fromkeys(generation.series for generation in generations)):
        own, colour = [g for g in generations if g.series == series], COLOURS[index % len(COLOURS)]
        for statistic, dashes in (("best", "solid"), ("mean", "dashed")):
            points = [[number, round(getattr(g, statistic), 4)] for number, g in enumerate(own, start=1)]
            lines.append(_line(f"{series} {statistic}".strip(), points, colour) | {"lineStyle": {"type": dashes}})
    return _chart("Fitness by generation", "generation", lines, {})


def _line(name: str, points: list[list[float]], colour: str) -> Chart:
    style = {"color": colour, "showSymbol": len(points) == 1, "lineStyle": {"width": 2}}
    if colour == GREY:
        style["lineStyle"] = {"width": 1, "opacity": 0.45}
    return {"type": "line", "name": name, "data": points} | style


def _chart(title: str, x_label: str, lines: list[Chart], bounds: Chart) -> Chart:
    axis = {"type": "value", "axisLabel": {"color": _TEXT}, "splitLine": {"lineStyle": {"color": _GRID}}}
    label = {"name": x_label, "nameLocation": "middle", "nameGap": 26, "nameTextStyle": {"color": _TEXT}}
    return {
        "animation": False,
        "aria": {"enabled": True, "label": {"description": title}},
        "title": {"text": title, "left": 4, "top": 4, "textStyle": {"color": "#e8ebf0", "fontSize": 13}},
        "legend": {"type": "scroll", "left": 44, "top": 26, "textStyle": {"color": _TEXT}, "itemStyle": {"opacity": 0}},
        "tooltip": {"trigger": "axis", "renderMode": "richText"},  # drawn, so a name is never read as HTML
        "grid": {"left": 52, "right": 24, "top": 60, "bottom": 44},
        "xAxis": axis | label | {"minInterval": 1, "max": "dataMax"},
        "yAxis": axis | {"scale": True} | bounds,
        "series": lines,
    }
