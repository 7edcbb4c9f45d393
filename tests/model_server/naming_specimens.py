"""Objects on their own, as a namer is given them."""

import numpy as np

from whatmoved.frame import to_box
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.mesh import sample_faces
from whatmoved.scene import Visit
from whatmoved.survey.naming import Specimen


def surface_of(mesh):
    """Points and colours, about as dense as a visit's."""
    corners = mesh.vertices[mesh.faces]
    faces, weights = sample_faces(corners, 0.02, 100_000)
    return np.einsum("nc,ncd->nd", weights, corners[faces]), (255 * mesh.colors[faces]).astype(np.uint8)


def specimen_of(points, colors=None, *, has_floor=True):
    points, count = points.astype(np.float32), len(points)
    visit = Visit(points, colors, np.zeros(count, np.uint8), np.full(count, -1, np.int32))
    return Specimen(visit, np.arange(count), to_box(UprightBox.around(points)), has_floor)
