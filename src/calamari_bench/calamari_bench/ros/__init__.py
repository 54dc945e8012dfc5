"""Benchmarks that drive the real nodes."""
