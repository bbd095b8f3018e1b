"""`python -m amodal`."""

from amodal import main

if __name__ == "__main__":
    main()
