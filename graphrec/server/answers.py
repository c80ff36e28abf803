"""Results and errors as JSON."""

import json
from math import isfinite
from typing import Any

import pandas as pd
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from graphrec.errors import GraphrecError, StoreError, UnknownItemError
from graphrec.server.shapes import MAX_BODY

_EXACT_IN_JAVASCRIPT = 2**53
_MOST_PROBLEMS_TOLD = 3
_LONGEST_MESSAGE = 1000


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(_for_browsers(content), separators=(",", ":")).encode()


def _for_browsers(value: Any) -> Any:
    """A browser would round an integer of over 53 bits, and would refuse NaN."""
    if isinstance(value, dict):
        return {key: _for_browsers(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_for_browsers(part) for part in value]
    if isinstance(value, int) and abs(value) >= _EXACT_IN_JAVASCRIPT:
        return str(value)
    return None if isinstance(value, float) and not isfinite(value) else value


def listed(table: pd.DataFrame) -> dict[Any, Any]:
    """A table's rows as `items`, beside its attributes."""
    # pandas copies the attributes into every column that is taken, at several times the cost.
    attributes, table.attrs = table.attrs, {}
    names = table.columns.tolist()
    rows = zip(*(table[name].tolist() for name in names), strict=True)
    return {"items": [dict(zip(names, row, strict=True)) for row in rows], **attributes}


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Json:
    return Json({"detail": message[:_LONGEST_MESSAGE]}, status, headers)


async def refuse_length(*_: object) -> Json:
    return refusal(413, f"A request's body may have at most {MAX_BODY:,} bytes. Send less at once.")


async def refuse_mistake(_: Request, error: GraphrecError) -> Json:
    if isinstance(error, StoreError):
        # The cause names files and addresses, which are for the server's log alone.
        message = "The store cannot be used just now. Try again; an event keeps its id."
        return refusal(503, message, {"Retry-After": "1"})
    return refusal(404 if isinstance(error, UnknownItemError) else 422, str(error))


async def refuse_shape(_: Request, error: RequestValidationError) -> Json:
    problems = [
        f"{'.'.join(map(str, problem['loc'][1:])) or 'body'}: {problem['msg']}."
        for problem in error.errors()[:_MOST_PROBLEMS_TOLD]
    ]
    return refusal(422, " ".join(problems))
