"""Neo4j's settings: silent towards the outside, and with Browser set up for this graph."""

import json

_INK = "#22303C"


def _node(fill: str, border: str, diameter: int, caption: str) -> dict[str, str]:
    return {
        "color": fill,
        "border-color": border,
        "text-color-internal": _INK,
        "diameter": f"{diameter}px",
        "caption": caption,
    }


def _edge(colour: str, caption: str) -> dict[str, str]:
    return {"color": colour, "shaft-width": "2px", "caption": caption}


BROWSER_STYLE = {
    "node.Name": _node("#BFE3DA", "#3F9C88", 65, "{name}"),
    "node.User": _node("#FAD9A6", "#D9962B", 50, "{id}"),
    "relationship.CO_OCCURS": _edge("#8FA3AD", "{weight}"),
    "relationship.STRONGEST": _edge("#3F9C88", "{rank}"),
    "relationship.INTERACTED": _edge("#D9962B", "<type>"),
}


def common_settings(port: int) -> dict[str, str]:
    """The settings that hold with and without Docker, for a server reached on this Bolt port."""
    bolt = " ".join(
        f"{scheme}://{host}:{port}"
        for host in ("localhost", "127.0.0.1")
        for scheme in ("ws", "http")
    )
    return {
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.security.procedures.unrestricted": "gds.*",
        # Even without telemetry, Browser asks other hosts for scripts and fonts.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            "font-src 'self' data:; worker-src 'self' blob:; frame-ancestors 'none'; "
            f"connect-src 'self' {bolt}"
        ),
        # autoComplete would add every edge between the returned nodes, which makes a hairball.
        "browser.post_connect_cmd": (
            f"config autoComplete: false; style {json.dumps(BROWSER_STYLE)}"
        ),
    }
