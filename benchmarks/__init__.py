"""Speed and memory, measured beside the peers. Run with `make bench`."""
