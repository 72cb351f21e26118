"""Captioners: everything that is fitted on segments and captions them."""
