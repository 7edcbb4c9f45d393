"""Geometry that knows nothing about rooms: transforms, neighbours, normals, planes and boxes."""
