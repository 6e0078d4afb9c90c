"""`python -m swarmai` is the `swarmai` command."""

from ._cli import main

if __name__ == "__main__":
    main()
