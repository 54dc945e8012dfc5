"""Where the shipped weights are."""

from pathlib import Path

SHIPPED_VERIFIER = Path(__file__).parent / "weights" / "pose_verifier.safetensors"
