"""Getting files and videos onto this machine."""
