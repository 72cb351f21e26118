"""Video captioning from speech and frames."""

__version__ = "0.1.0"
