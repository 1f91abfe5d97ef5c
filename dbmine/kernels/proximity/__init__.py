"""Distances, and the search for neighbours.

A search walks a tree of boxes with a leaf of queries at a time (`walking.py`). Boxes, and then single precision
(`lanes.py`), rule out points that are surely too far. All others are measured by `distances.py`, which alone decides.
"""
