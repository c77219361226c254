"""Readers of labels and precomputed features."""
