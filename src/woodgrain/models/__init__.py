"""Forests, as short recipes over the one grower."""
