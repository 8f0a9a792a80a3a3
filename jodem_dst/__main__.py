"""`python -m jodem_dst` is `jodem`, for launchers such as `accelerate launch -m`."""

from jodem_dst.cli import main

if __name__ == "__main__":
    main()
