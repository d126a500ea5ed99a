"""The boosted forest: LightGBM grows its trees, which then become woodgrain's flat arrays."""
