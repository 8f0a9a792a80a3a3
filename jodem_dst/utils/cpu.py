"""What this machine lets the process use."""

import os

from joblib import cpu_count


def usable_cores() -> int:
    """Count the cores within any container's quota, or take OMP_NUM_THREADS, as torch does."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return int(cpu_count())
