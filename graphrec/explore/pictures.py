"""A name's neighbourhood as a picture, without a server."""

import html
import io
import math
import textwrap
import warnings
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from graphrec.db.settings import BROWSER_STYLE
from graphrec.errors import UnknownItemError, UsageError
from graphrec.explore.graphml import visible
from graphrec.ids import Id
from graphrec.store.drafts import drafted

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from graphrec.recommender import Recommender

MOST_DRAWN = 30
_ROOMY = 10  # How many neighbours the smallest sheet has room for.
_ONWARD_DEPTH, _TWIGS = 10, 2  # As in cypher/explore/neighbourhood.cypher.

_NAME, _CENTRE = BROWSER_STYLE["node.Name"], BROWSER_STYLE["node.User"]
_EDGE = BROWSER_STYLE["relationship.CO_OCCURS"]


def neighbourhood(recommender: "Recommender", name: Id, k: int = 10) -> "nx.Graph[Id]":
    """A name's `k` strongest edges, and up to two further names beyond each, as a tree.

    A further name is among some neighbour's ten strongest, and hangs from the one that ranks it
    highest. Edges have a `weight`, and nodes have their `steps` (0 to 2) from the name.
    `graph["centre"]` is the name as the catalogue spells it.
    """
    import networkx as nx

    def strongest(item: Id, count: int) -> list[tuple[Id, int]]:
        table = recommender.related(item, count, "co_occurs")
        return list(zip(table["item"].tolist(), map(int, table["score"]), strict=True))

    ring = strongest(name, k)
    # A list of that name alone gives the catalogue's own spelling of it.
    if not (spelt := recommender.recommend(k=1, allow=[name])["item"].tolist()):
        raise UnknownItemError(f"No user has {name!r}, so it has no neighbourhood to draw.")
    network: nx.Graph[Id] = nx.Graph(centre=spelt[0])
    network.add_node(spelt[0], steps=0)
    for near, weight in ring:
        network.add_node(near, steps=1)
        network.add_edge(spelt[0], near, weight=weight)
    onward = sorted(
        (rank, place, near, far, weight)
        for place, (near, _) in enumerate(ring)
        for rank, (far, weight) in enumerate(strongest(near, _ONWARD_DEPTH))
    )
    claimed = set(network)
    for _, _, near, far, weight in onward:
        if far not in claimed and len(network[near]) <= _TWIGS:
            network.add_node(far, steps=2)
            network.add_edge(near, far, weight=weight)
        claimed.add(far)
    return network


def draw(recommender: "Recommender", name: Id, path: str | Path, k: int = 10) -> None:
    """Draw a name's neighbourhood to a `.png`, or to an `.html` page that needs nothing else."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".png"):
        raise UsageError(f"Cannot tell how to draw {path}: end it in .html or .png.")
    if k > MOST_DRAWN:
        raise UsageError(f"A picture shows at most {MOST_DRAWN} of a name's edges, not {k}.")
    network = neighbourhood(recommender, name, k)
    with drafted(path) as draft:
        if path.suffix.lower() == ".png":
            _figure(network).savefig(draft, format="png", dpi=120)
        else:
            draft.write_text(_page(network), encoding="utf-8")


def _edges(network: "nx.Graph[Id]") -> list[tuple[Id, Id, int]]:
    return [(one, other, edge["weight"]) for one, other, edge in network.edges(data=True)]


def _rings(network: "nx.Graph[Id]") -> dict[Id, tuple[float, float]]:
    """Neighbours clockwise from the top, strongest first, with further names outside them."""
    centre = network.graph["centre"]
    place = {centre: (0.0, 0.0)}
    sector = math.tau / max(len(network[centre]), _ROOMY)
    for at, near in enumerate(network[centre]):
        angle = at * math.tau / len(network[centre])
        place[near] = math.sin(angle), math.cos(angle)
        twigs = [far for far in network[near] if far != centre]
        for twig, far in enumerate(twigs):
            turned = angle + (twig - (len(twigs) - 1) / 2) * sector / _TWIGS
            place[far] = 2 * math.sin(turned), 2 * math.cos(turned)
    return place


def _figure(network: "nx.Graph[Id]") -> "Figure":
    from matplotlib.figure import Figure

    # A longer ring gets a larger sheet, so that names keep their room.
    scale = max(len(network[network.graph["centre"]]) / _ROOMY, 1)
    figure = Figure(figsize=(10 * scale, 7 * scale))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-2.4, 2.4), ylim=(-2.3, 2.3))
    axes.set_axis_off()
    place = _rings(network)
    heaviest = max((weight for *_, weight in _edges(network)), default=1)
    for one, other, weight in _edges(network):
        xs, ys = zip(place[one], place[other], strict=True)
        axes.plot(xs, ys, color=_EDGE["color"], alpha=0.7, linewidth=0.6 + 5 * weight / heaviest)
        tag = {"boxstyle": "round", "facecolor": "white", "edgecolor": "none", "pad": 0.15}
        x, y = sum(xs) / 2, sum(ys) / 2
        axes.text(x, y, str(weight), ha="center", va="center", fontsize=8, bbox=tag)
    for node, (x, y) in place.items():
        steps = network.nodes[node]["steps"]
        style = _NAME if steps else _CENTRE
        bubble = {
            "boxstyle": "round,pad=0.55,rounding_size=1",
            "facecolor": style["color"] if steps < 2 else "white",
            "edgecolor": style["border-color"],
        }
        label = textwrap.fill(visible(str(node)), 20, max_lines=2, placeholder="…")
        axes.text(x, y, label, ha="center", va="center", fontsize=11, bbox=bubble, parse_math=False)
    return figure


def _page(network: "nx.Graph[Id]") -> str:
    from matplotlib import rc_context

    drawing = io.StringIO()
    # Names stay text, so the reader's own fonts draw any script that Matplotlib's lacks.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        _figure(network).savefig(drawing, format="svg", metadata=unsigned)
    rows = (
        "<tr>" + "".join(f"<td>{html.escape(str(cell))}</td>" for cell in edge) + "</tr>"
        for edge in _edges(network)
    )
    template = Path(__file__).with_name("neighbourhood.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        name=html.escape(str(network.graph["centre"])),
        picture="".join(drawing.getvalue().partition("<svg")[1:]),
        rows="\n".join(rows),
    )
