"""What a replay holds, and its file. Nothing here draws."""
