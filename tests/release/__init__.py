"""What version 0.1.0 promised its users, checked through the public interface alone.

Only `snapshots/` may be written again (see test_snapshots.py). Version 0.1.0 wrote `surface.json`,
`models/` and `study/`, and `examples/` has the programs of its manual. The breaks that CHANGELOG.md
announces are listed in test_surface.py, and left out of the examples.
"""
