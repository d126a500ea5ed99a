"""`additive`: a table for each column, and for a few pairs."""
