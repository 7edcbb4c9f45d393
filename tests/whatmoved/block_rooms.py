"""Rooms of plain blocks, sampled on every face: exact truth, and unlike anything that the simulator scans."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from whatmoved import Scan

WIDTH, DEPTH, HEIGHT = 6.0, 4.6, 2.5
_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_SIDES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]


@dataclass(frozen=True)
class Thing:
    """Blocks of (x, y, bottom, width, depth, height) about the thing's own foot."""

    label: str
    blocks: tuple
    at: tuple
    color: tuple
    yaw_deg: float = 0.0

    def shifted(self, dx=0.0, dy=0.0, dz=0.0, turn_deg=0.0):
        return replace(self, at=tuple(np.add(self.at, (dx, dy, dz))), yaw_deg=self.yaw_deg + turn_deg)

    def quads(self):
        turn = Rotation.from_euler("z", self.yaw_deg, degrees=True)
        for x, y, bottom, *size in self.blocks:
            corners = turn.apply(_CORNERS * size + (x, y, bottom + size[2] / 2)) + self.at
            yield from (corners[list(side)] for side in _SIDES)

    @property
    def center(self):
        corners = np.vstack(list(replace(self, yaw_deg=0.0).quads())) - self.at
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        return Rotation.from_euler("z", self.yaw_deg, degrees=True).apply(middle) + self.at


def block(label, size, at, color):
    return Thing(label, ((0, 0, 0, *size),), at, color)


def _on_legs(width, depth, height):
    legs = [(x * (width - 0.05), y * (depth - 0.05), 0, 0.05, 0.05, height) for x, y, _ in _CORNERS[::2]]
    return (*legs, (0, 0, height, width, depth, 0.05))


def chair(at, color=(40, 130, 60)):
    return Thing("chair", (*_on_legs(0.46, 0.46, 0.42), (0, 0.205, 0.47, 0.46, 0.05, 0.45)), at, color)


def furniture():
    sofa = ((0, 0, 0, 1.9, 0.85, 0.45), (0, 0.33, 0.45, 1.9, 0.19, 0.4))
    return {
        "sofa": Thing("sofa", sofa, (1.5, 4.1, 0), (60, 80, 170)),
        "wardrobe": block("wardrobe", (0.6, 1.2, 1.9), (5.65, 3.6, 0), (150, 110, 70)),
        "sideboard": block("sideboard", (1.4, 0.45, 0.8), (1.2, 0.28, 0), (120, 80, 50)),
        "table": Thing("table", _on_legs(1.4, 0.8, 0.7), (4.3, 1.1, 0), (190, 150, 100)),
        "chair": chair((2.6, 2.3, 0)),
        "crate": block("crate", (0.7, 0.4, 0.45), (0.9, 2.1, 0), (200, 40, 40)),
    }


def _shell():
    foot = np.array([[0, 0, 0], [WIDTH, 0, 0], [WIDTH, DEPTH, 0], [0, DEPTH, 0]], float)
    yield "floor", (150, 140, 125), [foot]
    rise = (0, 0, HEIGHT)
    walls = [np.array([a, b, b + rise, a + rise]) for a, b in zip(foot, np.roll(foot, 1, 0), strict=True)]
    yield "wall", (225, 222, 210), walls


def _parts(things):
    return [*_shell(), *((thing.label, thing.color, list(thing.quads())) for thing in things.values())]


def scan(things, seed, *, labelled=False, per_m2=2000, noise_m=0.003):
    """Random points on every face. Ids are shuffled by the seed, so they say nothing across scans."""
    rng, parts = np.random.default_rng(seed), _parts(things)
    ids, points, colors, owners = rng.permutation(len(parts)) + 1, [], [], []
    for part_id, (_, color, quads) in zip(ids, parts, strict=True):
        for a, b, _, d in quads:
            count = round(np.linalg.norm(np.cross(b - a, d - a)) * per_m2)
            points.append(a + rng.random((count, 2)) @ [b - a, d - a] + rng.normal(0, noise_m, (count, 3)))
            colors.append(np.add(color, rng.normal(0, 4, (count, 3))).clip(0, 255).astype(np.uint8))
            owners.append(np.full(count, part_id))
    cloud = Scan(np.vstack(points), np.vstack(colors))
    labels = {int(part_id): part[0] for part_id, part in zip(ids, parts, strict=True)}
    return replace(cloud, instance_ids=np.concatenate(owners), labels=labels) if labelled else cloud


def mesh(things):
    """Two triangles a face, however large."""
    quads = [(quad, color) for _, color, quads in _parts(things) for quad in quads]
    faces = (4 * np.arange(len(quads))[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    colors = np.repeat([color for _, color in quads], 4, axis=0).astype(np.uint8)
    return Scan(np.vstack([quad for quad, _ in quads]), colors, faces=faces)


def frame(yaw_deg=0.0, tilt_deg=0.0, offset=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("zx", [yaw_deg, tilt_deg], degrees=True).as_matrix()
    matrix[:3, 3] = offset
    return matrix


def apply(matrix, points):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def placed(cloud, matrix, per_metre=1.0):
    return replace(cloud, points=apply(matrix, cloud.points) * per_metre)


def only(cloud, keep):
    ids = None if cloud.instance_ids is None else cloud.instance_ids[keep]
    return replace(cloud, points=cloud.points[keep], colors=cloud.colors[keep], instance_ids=ids)
