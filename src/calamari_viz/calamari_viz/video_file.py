"""Encodes frames as MP4 or GIF."""

from collections.abc import Sequence
from pathlib import Path

import imageio_ffmpeg

from calamari_core.poses import Array

_GIF_SPEED = 3
# Denoising first lets a GIF store only what moves.
_GIF_FILTER = (
    "hqdn3d=6:6:18:18,scale=720:-1:flags=area,split[a][b];[a]palettegen=max_colors=96[p];"
    "[b][p]paletteuse=dither=none:diff_mode=rectangle"
)
SUFFIXES = (".mp4", ".gif")


def write_video(path: Path, frames: Sequence[Array], rate: float) -> None:
    """An MP4 plays in real time; a GIF three times faster, to suit a web page."""
    options: dict[str, object] = {"fps": rate}
    if path.suffix.lower() == ".gif":
        options = {
            "fps": _GIF_SPEED * rate,
            "codec": "gif",
            "pix_fmt_out": "pal8",
            "quality": None,
            "output_params": ["-filter_complex", _GIF_FILTER],
        }
    size = frames[0].shape[1::-1]
    writer = imageio_ffmpeg.write_frames(
        str(path.resolve()), size, macro_block_size=1, ffmpeg_log_level="error", **options
    )
    writer.send(None)
    for frame in frames:
        writer.send(frame)
    writer.close()
