"""The one search pipeline: parse, select, evidence, fuse, refine and rank."""
