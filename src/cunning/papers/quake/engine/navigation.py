"""A waypoint graph for one of the game's own maps, built from its areas and its solids."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from cunning.base.errors import CunningError, Place
from cunning.base.kernel.records import array_of
from cunning.mind.motion.brushes import look
from cunning.mind.tables import NONE
from cunning.papers.quake.engine.aas import DROP, JUMP_PAD, JUMP_UP, TELEPORT, WALK, Aas
from cunning.papers.quake.engine.bsp import Bsp
from cunning.worlds.shooter.arsenal import EYE, ITEMS
from cunning.worlds.shooter.manifest import MAX_ITEMS
from cunning.worlds.shooter.nav_graph import NO_WAY, Link, LinkKind, build_nav_graph

MAX_AREAS = 3000

_SPACING, _TARGET_NODES = 64.0, 1000  # a larger map has its nodes further apart
_MAX_NODES, _MAX_EDGES = 8000, 5_000_000  # the game's own maps have up to 3,008 and 111,406
_OVERSHOOT = 16.0  # past a link's end, so that a pilot is surely in the next area
_SAFE_FALL, _JUMP_COST, _FALL_COST = 200.0, 100.0, 400.0
_NARROW, _LEDGE_FACTOR = 20.0, 2.0  # a walk along so narrow an area counts as so many times as long

Point = tuple[float, float, float]


class Navigation:
    """Any two points of an area are joined by a straight line, so a path is a chain of links."""

    def __init__(self, name: str, bsp: Bsp, aas: Aas) -> None:
        self._aas, areas = aas, sorted({link[0] for link in aas.links})
        if not 0 < len(areas) <= MAX_AREAS:
            fault = f"has {len(areas):,} areas to walk in, and a map needs from 1 to {MAX_AREAS:,}"
            raise CunningError(f"this map {fault}", Place(name))
        extent = (aas.highs - aas.lows)[areas, :2].clip(0).prod(axis=1).sum()
        spacing, nodes = max(_SPACING, math.sqrt(extent / _TARGET_NODES)), list[Point]()
        self._by_area: dict[int, list[tuple[int, float, float]]] = defaultdict(list)
        for area in areas:
            for node in self._nodes_in(area, spacing):
                self._by_area[area].append((len(nodes), *node[:2]))
                nodes.append(node)
            if len(nodes) > _MAX_NODES:  # the graph's tables grow with their square
                raise CunningError(f"this map is over the limit of {_MAX_NODES:,} spots to stand on", Place(name))
        if self._count_edges() > _MAX_EDGES:
            raise CunningError(f"this map is over the limit of {_MAX_EDGES:,} ways across its areas", Place(name))
        self._nodes: Any = np.array(nodes)
        walk, via = self._shortest_paths()
        starts = [self.locate(*point) for _, point in _entities_of(bsp, "info_player_deathmatch")]
        if not starts:
            raise CunningError("this map has no place to start a deathmatch in", Place(name))
        starts.sort(key=lambda node: -((walk[node] < NO_WAY) & (walk[:, node] < NO_WAY)).sum())
        located = [(kind, point, self.locate(*point)) for kind, point in _entities_of(bsp, *ITEMS)][:MAX_ITEMS]
        items = [(kind, (*point[:2], nodes[node][2]), node) for kind, point, node in located]
        eyes, sees = self._nodes + np.array([0.0, 0.0, EYE]), np.zeros(walk.shape, bool)
        for row, eye in enumerate(eyes):
            look(bsp.solids, eye, eyes, row + 1, sees[row])
        links = array_of(Link, [_link(*link[2:]) for link in aas.links])
        self.nav_graph = build_nav_graph(self._nodes, walk, via, sees | sees.T, links, items, starts)

    def locate(self, x: float, y: float, z: float) -> int:
        """The nearest node of the area there, or of one just below."""
        for depth in (-1.0, 24.0, 64.0, 160.0):
            if own := self._by_area.get(self._aas.area_at(x, y, z - depth)):
                return min(own, key=lambda node: (node[1] - x) ** 2 + (node[2] - y) ** 2)[0]
        return int((((self._nodes - (x, y, z)) * (1, 1, 2)) ** 2).sum(axis=1).argmin())

    def _nodes_in(self, area: int, spacing: float) -> list[Point]:
        aas = self._aas
        (west, south, low), (east, north, high) = aas.lows[area].tolist(), aas.highs[area].tolist()
        heights = np.linspace(low + 1.0, min(high, low + 192.0), 24).tolist()

        def standing(places: Any) -> Iterator[Point]:
            for x, y in places:
                if inside := [z for z in heights if aas.area_at(x, y, z) == area]:
                    yield x, y, inside[0]

        def lattice(first: float, last: float) -> list[float]:
            count = min(max(round((last - first) / spacing), 1), 64)
            return [first + (last - first) * (step + 0.5) / count for step in range(count)]

        x, y, z = aas.centres[area].tolist()
        found = list(standing(product(lattice(west, east), lattice(south, north)))) if aas.on_ground[area] else []
        return found or list(standing([(x, y)])) or [(x, y, z)]

    def _count_edges(self) -> int:
        nodes = Counter({area: len(own) for area, own in self._by_area.items()})
        exits, entries = (nodes + Counter(link[end] for link in self._aas.links) for end in (0, 1))
        return sum(count * entries[area] for area, count in exits.items())

    def _shortest_paths(self) -> tuple[Any, Any]:
        """All shortest paths, by Dijkstra's search over the nodes and the links' starts, backwards from each goal."""
        count, links = len(self._nodes), self._aas.links
        points = np.concatenate([self._nodes, [link[3] for link in links]])
        inside = defaultdict(list, {area: [node[0] for node in own] for area, own in self._by_area.items()})
        for number, link in enumerate(links):
            inside[link[0]].append(count + number)
        departures = [(node[0], area, points[node[0]], 0.0) for area, own in self._by_area.items() for node in own]
        for number, (_, goal, kind, start, end) in enumerate(links):
            departures.append((count + number, goal, end, _link_cost(kind, start, end)))
        is_narrow = (self._aas.highs - self._aas.lows)[:, :2].min(axis=1) < _NARROW
        edges = []
        for vertex, area, point, cost in departures:
            if ends := inside[area]:
                costs = np.linalg.norm(points[ends] - point, axis=1) * (_LEDGE_FACTOR if is_narrow[area] else 1.0)
                # The 1 keeps a path from passing through a node that merely lies on it.
                edges.append((costs + cost + 1.0, ends, [vertex] * len(ends)))
        lengths, to, origin = (np.concatenate(part) for part in zip(*edges, strict=True))
        graph = csr_array((lengths, (to.astype(np.int32), origin.astype(np.int32))), shape=(len(points),) * 2)
        walk, following = dijkstra(graph, indices=np.arange(count), return_predecessors=True)
        return walk[:, :count], np.maximum(following[:, :count] - count, NONE)


def _link_cost(kind: int, start: Any, end: Any) -> float:
    if kind == TELEPORT:
        return _JUMP_COST
    extra = _JUMP_COST if kind == JUMP_UP else _FALL_COST if kind == DROP and start[2] - end[2] > _SAFE_FALL else 0.0
    return math.dist(start, end) + extra


def _link(kind: int, start: Any, end: Any) -> dict[str, float]:
    step = np.zeros(2) if kind == TELEPORT else (end - start)[:2]
    step *= 1.0 + (_OVERSHOOT / max(math.hypot(*step), 1e-6) if kind in (WALK, DROP, JUMP_UP) else 0.0)
    link_kind = LinkKind.JUMP if kind == JUMP_UP else LinkKind.FLIGHT if kind in (DROP, JUMP_PAD) else LinkKind.WALK
    return {"x": start[0], "y": start[1], "end_x": start[0] + step[0], "end_y": start[1] + step[1], "kind": link_kind}


def _entities_of(bsp: Bsp, *kinds: str) -> Iterator[tuple[str, Point]]:
    for entity in bsp.entities:
        try:
            x, y, z = map(float, entity.get("origin", "").split())
        except ValueError:
            continue
        if entity.get("classname") in kinds and math.isfinite(x + y + z):
            yield entity["classname"], (x, y, z)
