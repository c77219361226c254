"""MLLC (Hendricks et al. 2018), of which MCN and TALL are settings. docs/reference/mllc.md maps it to these modules."""
