"""Measurements of nbsql beside its peers. Run `python -m benchmarks --help`."""
