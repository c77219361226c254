"""What the benchmarks share: tables, scoring, baselines and generated footage."""
