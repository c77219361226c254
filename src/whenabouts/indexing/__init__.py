"""Turns videos into tracks: jobs, passes and resuming."""
