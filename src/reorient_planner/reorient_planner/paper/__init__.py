"""The paper's method: a CVAE marks contact points, and RANSAC fits their plane."""
