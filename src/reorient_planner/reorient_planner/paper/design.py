"""The sizes of the paper's network, as a YAML file or a weights file gives them."""

from typing import Annotated, Literal

from pydantic import Field

from calamari_core.settings import Settings, setting


class NetworkDesign(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    points: int = setting(..., "", "Points drawn from a cloud.", ge=64, le=4096)
    neighbours: int = setting(..., "", "Of a point, in each graph.", ge=2, le=64)
    widths: tuple[Annotated[int, Field(ge=4, le=512)], ...] = setting(
        ..., "", "Of each edge convolution.", min_length=1, max_length=6
    )
    embedding: int = setting(..., "", "Width of a whole cloud's feature.", ge=16, le=2048)
    latent: int = setting(24, "", "Size of the CVAE's code.", ge=1, le=256)
    components: int = setting(5, "", "Of the prior; 0 is the plain classifier.", ge=0, le=32)
