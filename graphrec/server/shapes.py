"""What a request may hold, and how much of it. The recommender judges what the values mean."""

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import core_schema

from graphrec.ids import MAX_ID_BYTES

MAX_BODY = 1_000_000
MAX_K = 1_000
MAX_HISTORY = 1_000
MAX_LISTED = 10_000
MAX_BATCH = 1_000
MAX_TEXT = 100
MAX_FEW = 20


def _one_of(expected: str) -> GetPydanticSchema:
    """One plain message for a union, in place of one for each of its members."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.custom_error_schema(
            handler(source), "shape", custom_error_message=f"Input should be {expected}"
        )
    )


Id: TypeAlias = Annotated[int | str, _one_of("text or a whole number")]
Text: TypeAlias = Annotated[str, Field(max_length=MAX_TEXT)]
Time: TypeAlias = Annotated[int | float | Text, _one_of("a date or a number")]
Value: TypeAlias = Annotated[
    bool | int | float | Annotated[str, Field(max_length=MAX_ID_BYTES)] | None,
    _one_of("a number or plain text"),
]
History: TypeAlias = Annotated[list[Id], Field(max_length=MAX_HISTORY)]
Listed: TypeAlias = Annotated[list[Id], Field(max_length=MAX_LISTED)]
Letters: TypeAlias = Annotated[
    Text | Annotated[list[Text], Field(max_length=MAX_FEW)],
    _one_of(f'up to {MAX_TEXT} letters, such as "a" or "el,an"'),
]
Range: TypeAlias = Annotated[
    int | Text | Annotated[list[int | None], Field(min_length=2, max_length=2)],
    _one_of('a number or a range, such as 5, "4-6" or [4, 6]'),
]

_LISTS = ("history", "allow", "exclude", "disliked", "partner", "siblings")


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Asker(Shape):
    history: History | None = Field(None, description="Items liked, oldest first.")
    user: Id | None = Field(None, description="A stored user. Needs the token, if there is one.")
    allow: Listed | None = None
    exclude: Listed | None = None
    repeat: bool | None = None
    time: Time | None = None
    attributes: dict[str, Value] | None = Field(None, max_length=MAX_FEW)
    where: dict[str, Value | list[Value]] | None = Field(None, max_length=MAX_FEW)
    sex: Text | None = None
    starts: Letters | None = None
    ends: Letters | None = None
    length: Range | None = None
    syllables: Range | None = None
    era: Range | None = None
    not_in_top: int | None = Field(None, le=MAX_LISTED)
    heard_of: bool | None = None
    disliked: History | None = None
    partner: History | None = None
    siblings: list[Id] | None = Field(None, max_length=MAX_FEW)
    varied: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _lone_item_is_a_list(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return body | {name: [body[name]] for name in _LISTS if isinstance(body.get(name), str)}

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


class Question(Asker):
    """The arguments of `Recommender.recommend`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"history": ["Clara"], "k": 5}]})

    k: int = Field(10, ge=1, le=MAX_K)


class Why(Asker):
    """The arguments of `Recommender.explain`."""

    item: Id


class Event(Shape):
    id: Id | None = Field(None, description="Sent again, an event with this id counts once.")
    user: Id
    item: Id
    activity: Text | None = Field(None, description='Such as "ban", "dislike" or "unban".')
    time: Time | None = None
    rating: float | None = None
