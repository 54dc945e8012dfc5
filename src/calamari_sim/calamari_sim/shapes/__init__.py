"""Rigid objects to stand up: their shapes, true stable poses, scans and trials."""
