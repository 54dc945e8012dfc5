"""CLIP heatmaps, the contact-goal policy and its training."""
