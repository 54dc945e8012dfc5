"""The two predictors by name. Each is imported late, since torch and Open3D take seconds."""

from pathlib import Path
from typing import Literal

from calamari_core.standing import PoseRanker
from calamari_core.weights_file import Model, check_weights

Method = Literal["ours", "paper"]
_WEIGHTS = Path(__file__).parent / "weights"
_SHIPPED: dict[Method, tuple[Path, Model]] = {
    "ours": (_WEIGHTS / "pose_verifier.safetensors", "pose verifier"),
    "paper": (_WEIGHTS / "contact_plane_cvae.safetensors", "contact plane CVAE"),
}


def usable_pose_weights(method: Method, weights: Path | None) -> Path:
    """The given weights or else the shipped ones, once they are known to suit the method."""
    shipped, model = _SHIPPED[method]
    check_weights(path := (weights or shipped).absolute(), model)
    return path


def load_ranker(method: Method = "ours", weights: Path | None = None) -> PoseRanker:
    path = weights or _SHIPPED[method][0]
    if method == "paper":
        from reorient_planner.paper.predictor import PaperPredictor

        return PaperPredictor(path)
    from reorient_planner.predictor import PosePredictor

    return PosePredictor(path)
