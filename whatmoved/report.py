"""From findings in the room frame to the Comparison that users read and the Scene that is stored."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved import wording
from whatmoved.align import Aligned
from whatmoved.caveats import caveats
from whatmoved.changes import Finding
from whatmoved.changes.finding import Sighting
from whatmoved.floorplan.solids import Pose, Solid
from whatmoved.frame import pose_of, to_box
from whatmoved.geometry.transforms import inverse, yaw_of
from whatmoved.prepare import Room
from whatmoved.scene import Scene, SceneObject, Visit
from whatmoved.schemas import Alignment, Assumed, Change, Comparison, Options, Situation

_ORDER = ("moved", "added", "removed", "altered", "unseen", "unchanged")


@dataclass(frozen=True, eq=False)
class Analysis:
    comparison: Comparison
    scene: Scene
    subjects: dict[str, str]  # by id, how each change's sentence opens, so that it can be told again


def report(
    key: str, aligned: Aligned | None, after: Room, findings: list[Finding], options: Options
) -> Analysis:
    """A situation in words is left out: placing it takes an inventory, and `retell` adds it then."""
    situation = options.situation if isinstance(options.situation, Situation) else None
    before = aligned.before if aligned else None
    findings = sorted(
        findings, key=lambda each: (_ORDER.index(each.kind), -float(np.prod(each.latest.box.size)))
    )
    person = pose_of(situation, inverse(after.from_file)) if situation else None
    objects = tuple(_scene_object(f"object-{k}", finding) for k, finding in enumerate(findings, 1))
    subjects, told = {}, []
    for each, finding in zip(objects, findings, strict=True):
        if aligned is not None and finding.kind != "unchanged":
            subjects[each.id] = _subject(finding, aligned, after)
            told.append(_change(each.id, subjects[each.id], finding, after, person))
    changes = [change for change in told if change.kind != "unseen"]
    unverified = [change for change in told if change.kind == "unseen"]
    comparison = Comparison(
        id=key,
        summary=wording.summary(changes, unverified) if before else wording.SINGLE_SCAN,
        alignment=_alignment(aligned, after) if aligned else None,
        assumed=Assumed(before=before.reading if before else None, after=after.reading),
        changes=changes,
        unverified=unverified,
        warnings=list(caveats(aligned, after, person)),
        situation=situation,
    )
    scene = Scene(
        room_to_after=inverse(after.from_file),
        has_floor=after.has_floor,
        objects=objects,
        before=_visit(before, [finding.before for finding in findings]) if before else None,
        after=_visit(after, [finding.after for finding in findings]),
        may_be_named=options.name_objects,
        has_labels=bool(after.labels) and any(each.label and each.after for each in objects),
        colors_differ=aligned is not None and aligned.colors_differ,
    )
    return Analysis(comparison, scene, subjects)


def _alignment(aligned: Aligned, after: Room) -> Alignment:
    # Not rounded: at survey coordinates the twelfth digit of a rotation is still worth micrometres.
    matrix = inverse(after.from_file) @ aligned.before.from_file
    return Alignment(
        before_to_after=matrix.tolist(), overlap=round(aligned.overlap, 3), error_m=round(aligned.error_m, 4)
    )


def _change(key: str, who: str, finding: Finding, after: Room, person: Pose | None) -> Change:
    assert finding.kind != "unchanged"
    old, new, to_after = finding.before, finding.after, inverse(after.from_file)
    change = Change(
        id=key,
        kind=finding.kind,
        label=finding.label,
        confidence=round(finding.confidence, 2),
        before=to_box(old.box, to_after) if old else None,
        after=to_box(new.box, to_after) if new else None,
        distance_m=round(math.dist(old.box.center, new.box.center), 3)
        if finding.kind == "moved" and old and new
        else None,
        rotation_deg=None if finding.motion is None else round(math.degrees(yaw_of(finding.motion)), 1) + 0.0,
        location=person.locate(Solid.of(to_box(finding.latest.box))) if person else None,
        text="",
    )
    return change.model_copy(update={"text": wording.sentence(who, change)})


def _subject(finding: Finding, aligned: Aligned, after: Room) -> str:
    old, new = finding.before, finding.after
    room, seen = (after, new) if new and len(new.rows) else (aligned.before, old or finding.latest)
    colors = None if aligned.colors_differ else room.cloud.colors
    color = None if colors is None else wording.color_name(colors[seen.rows])
    return wording.subject(finding.label, color, finding.latest.box.size, known=old is not None)


def _scene_object(key: str, finding: Finding) -> SceneObject:
    old, new = (to_box(sighting.box) if sighting else None for sighting in (finding.before, finding.after))
    return SceneObject(id=key, kind=finding.kind, label=finding.label, before=old, after=new)


def _visit(room: Room, sightings: list[Sighting | None]) -> Visit:
    cloud = room.cloud
    index = np.full(len(cloud), -1, np.int32)
    for k, sighting in reversed(list(enumerate(sightings))):
        if sighting is not None:
            index[sighting.rows] = k
    colors = None if cloud.colors is None else (cloud.colors + np.float32(0.5)).astype(np.uint8)
    return Visit(cloud.points, colors, room.surface, index)
