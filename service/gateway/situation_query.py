"""A situation that comes as query parameters."""

from typing import Annotated

from fastapi import Query
from pydantic import TypeAdapter, ValidationError

from whatmoved.errors import InvalidRequestError
from whatmoved.schemas import AnySituation, explain

_SITUATION: TypeAdapter[AnySituation] = TypeAdapter(AnySituation)


async def read_situation(
    situation: Annotated[
        str | None,
        Query(description="Where the person is, in words.", examples=["at the door, facing the window"]),
    ] = None,
    position: Annotated[
        str | None, Query(description="Or where they are, as `x,y,z`.", examples=["0.5,0,-1"])
    ] = None,
    facing: Annotated[
        str | None, Query(description="With `position`: a vector along which they face.", examples=["1,0,0"])
    ] = None,
    posture: Annotated[str | None, Query(examples=["sitting"])] = None,
) -> AnySituation | None:
    vectors = {name: text.split(",") for name, text in (("position", position), ("facing", facing)) if text}
    if situation and vectors:
        raise InvalidRequestError("Give `situation` in words, or `position` and `facing`, but not both.")
    for name, numbers in vectors.items():
        if len(numbers) != 3:
            raise InvalidRequestError(f"`{name}` is not three numbers, such as 1.5,0,-2.")
    if not (situation or vectors):
        return None
    try:
        return _SITUATION.validate_python({**(vectors or {"text": situation}), "posture": posture})
    except ValidationError as error:
        raise InvalidRequestError(f"The situation is not valid. {explain(error)}.") from None
