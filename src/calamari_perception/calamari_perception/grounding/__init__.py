"""Finds what an instruction names: marks by their colour, and objects by their looks."""
