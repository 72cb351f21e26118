"""The papers' experiments beyond their main tables."""
