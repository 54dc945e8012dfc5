"""Setting a cell up: where its camera and surface are, and what its tool is like."""
