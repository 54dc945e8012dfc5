"""The checks that a cell must pass before its arm moves."""
