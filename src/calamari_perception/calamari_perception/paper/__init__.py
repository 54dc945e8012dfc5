"""CALAMARI as published (Wi et al., 2023), as the baseline that ours is measured against."""
