"""The readers and writers of the kernels' files: maps, path-finding problems and fuzzy systems."""
