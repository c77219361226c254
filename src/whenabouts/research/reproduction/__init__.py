"""Runs a paper's table from end to end. docs/guide/reproducing.md is the manual."""

PAPERS = ("edvtg", "mllc")
