"""What draws a replay: the viewer, pictures and GIFs."""
