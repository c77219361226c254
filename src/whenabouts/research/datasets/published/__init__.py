"""One reader for each data set, as its authors publish it. docs/reference/datasets.md has their files and quirks."""
