"""Rebuilds the bundled model: `python -m distress.training.bundled --data DIR`."""
