"""Seeded episodes in process: scoring, baselines, demonstrations and timing."""
