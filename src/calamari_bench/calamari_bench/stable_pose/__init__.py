"""Training data and scores for stable-pose prediction."""
