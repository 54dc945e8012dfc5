"""Where the shipped weights are."""

from pathlib import Path

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "contact_goal.safetensors"
SHIPPED_READER = SHIPPED_WEIGHTS.with_stem("instruction_reader")
