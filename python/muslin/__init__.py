"""Cloth simulation in which nothing passes through anything."""
