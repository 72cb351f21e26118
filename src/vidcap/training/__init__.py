"""Folds, fitting and the one trainer of neural models."""
