import cv2
import numpy as np
import open_clip
import pytest
import torch

from calamari_perception.heatmaps import Clip
from calamari_perception.hub import CLIP, clip_checkpoint


@pytest.fixture(scope="module")
def clip():
    return Clip()


def test_text_embeddings_are_open_clips_own(clip):
    sentences = ["wipe", "please wipe the dots off the table"]
    reference = open_clip.create_model(CLIP.architecture, pretrained=str(clip_checkpoint())).eval()
    with torch.inference_mode():
        expected = reference.encode_text(open_clip.tokenize(sentences), normalize=True)
    assert (clip.embed(sentences) * expected).sum(-1).min() > 0.999


def test_each_words_map_peaks_on_what_it_names(clip):
    image = np.full((288, 192, 3), 150, np.uint8)
    cv2.circle(image, (56, 72), 30, (220, 20, 20), -1)
    cv2.circle(image, (136, 216), 30, (20, 40, 220), -1)
    red, blue = clip.heatmaps(image, clip.text("red blue"))
    assert red.shape == (18, 12)
    assert red[3:6, 2:5].mean() > red[12:15, 7:10].mean() + 0.2
    assert blue[12:15, 7:10].mean() > blue[3:6, 2:5].mean() + 0.2
