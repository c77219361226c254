"""Each source of evidence is a package here, which owns what it indexes, stores and finds."""
