"""The graph without a server: a name's neighbourhood as a picture, and all of it as GraphML."""

import html
import io
import re
import textwrap
import warnings
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from graphrec.db.settings import BROWSER_STYLE
from graphrec.errors import UsageError
from graphrec.ids import Id

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from graphrec.recommender import Recommender

ONWARD_EDGES = 2  # As in cypher/explore/neighbourhood.cypher.
MOST_DRAWN = 100

_NAME, _CENTRE = BROWSER_STYLE["node.Name"], BROWSER_STYLE["node.User"]
_EDGE = BROWSER_STYLE["relationship.CO_OCCURS"]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def neighbourhood(recommender: "Recommender", name: Id, k: int = 10) -> "nx.Graph[Id]":
    """A name's `k` strongest edges, and the two strongest of each name that they lead to.

    Edges have a `weight`, and nodes have the `steps` (0 to 2) from the name. `graph["centre"]` is
    the name as the catalogue spells it.
    """
    import networkx as nx

    def strongest(item: Id, count: int) -> list[tuple[Id, Id, int]]:
        table = recommender.related(item, count)
        pairs = zip(table["item"].tolist(), table["score"].tolist(), strict=True)
        return [(item, other, int(weight)) for other, weight in pairs]

    spokes = strongest(name, k)
    # A list of that name alone gives the catalogue's own spelling of it.
    (centre,) = recommender.recommend(k=1, allow=[name])["item"].tolist()
    network: nx.Graph[Id] = nx.Graph(centre=centre)
    network.add_node(centre)
    network.add_weighted_edges_from((centre, near, weight) for _, near, weight in spokes)
    for _, near, _ in spokes:
        network.add_weighted_edges_from(strongest(near, ONWARD_EDGES))
    nx.set_node_attributes(network, nx.single_source_shortest_path_length(network, centre), "steps")
    return network


def draw(recommender: "Recommender", name: Id, path: str | Path, k: int = 10) -> None:
    """Draw a name's neighbourhood to a `.png`, or to an `.html` page that needs nothing else."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".png"):
        raise UsageError(f"Cannot tell how to draw {path}: end it in .html or .png.")
    if k > MOST_DRAWN:
        raise UsageError(f"A picture shows at most {MOST_DRAWN} of a name's edges, not {k}.")
    network = neighbourhood(recommender, name, k)
    if path.suffix.lower() == ".png":
        _figure(network).savefig(path, format="png", dpi=120)
    else:
        path.write_text(_page(network), encoding="utf-8")


def export_graphml(recommender: "Recommender", path: str | Path) -> None:
    """Write every name, its attributes and `CO_OCCURS`, for Gephi, Cytoscape or NetworkX."""
    import networkx as nx

    path = Path(path).expanduser()
    if path.suffix.lower() != ".graphml":
        raise UsageError(f"The graph is exported as GraphML: end {path} in .graphml.")
    document = io.BytesIO()
    nx.write_graphml(recommender.networkx(), document, infer_numeric_types=True)
    path.write_text(_visible(document.getvalue().decode()), encoding="utf-8")


def _visible(text: str) -> str:
    """XML cannot hold control characters, so each becomes Unicode's picture of it."""
    return _NOT_XML.sub(lambda control: chr(0x2400 + ord(control[0])), text)


def _figure(network: "nx.Graph[Id]") -> "Figure":
    import networkx as nx
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 7), layout="constrained")
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.margins(0.1)
    place = nx.kamada_kawai_layout(network, weight=None)
    heaviest = max((weight for *_, weight in network.edges(data="weight")), default=1)
    for one, other, weight in network.edges(data="weight"):
        xs, ys = zip(place[one], place[other], strict=True)
        axes.plot(xs, ys, color=_EDGE["color"], alpha=0.7, linewidth=0.6 + 5 * weight / heaviest)
        tag = {"boxstyle": "round", "facecolor": "white", "edgecolor": "none", "pad": 0.15}
        x, y = sum(xs) / 2, sum(ys) / 2
        axes.text(x, y, str(weight), ha="center", va="center", fontsize=8, bbox=tag)
    for node, steps in network.nodes(data="steps"):
        style = _NAME if steps else _CENTRE
        bubble = {
            "boxstyle": "round,pad=0.55,rounding_size=1",
            "facecolor": style["color"] if steps < 2 else "white",
            "edgecolor": style["border-color"],
        }
        label = textwrap.fill(_visible(str(node)), 20, max_lines=2, placeholder="…")
        x, y = place[node]
        axes.text(x, y, label, ha="center", va="center", fontsize=11, bbox=bubble, parse_math=False)
        axes.plot(x, y)  # Text alone does not stretch the axes.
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
        for edge in network.edges(data="weight")
    )
    template = Path(__file__).with_name("neighbourhood.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        name=html.escape(str(network.graph["centre"])),
        picture="".join(drawing.getvalue().partition("<svg")[1:]),
        rows="\n".join(rows),
    )
