"""MLLC (Hendricks et al. 2018), of which MCN and TALL are settings. docs/mllc.md maps the paper to these modules."""
