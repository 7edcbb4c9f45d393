"""The room seen from above: boxes, a person, and ways across the floor. No compiled code is needed.

A point on the floor is a complex number, x + iy, in the room frame.
"""
