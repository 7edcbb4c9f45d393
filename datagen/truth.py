"""The truth about a scan pair, as `truth.json` holds it. Boxes use the frame of the after scan."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from whatmoved.schemas import Box, Situation

TrueKind = Literal["unchanged", "moved", "added", "removed", "altered"]


class TrueObject(BaseModel):
    model_config = ConfigDict(frozen=True)

    label: str
    kind: TrueKind
    well_seen: bool  # each of its places was scanned with it there, and looked at in the other visit
    before: Box | None
    after: Box | None
    distance_m: float | None  # how far its centre travelled; null when added, removed or altered


class Truth(BaseModel):
    model_config = ConfigDict(frozen=True)

    before_to_after: list[list[float]]  # a rigid 4x4 matrix in rows
    situation: Situation
    objects: list[TrueObject]

    @property
    def changes(self) -> list[TrueObject]:
        return [entry for entry in self.objects if entry.kind != "unchanged"]
