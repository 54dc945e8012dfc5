"""Reads an instruction: which skill it asks for, and which words name its target."""
