"""Poses, cameras, surfaces, tool and task files, errors and protocols."""
