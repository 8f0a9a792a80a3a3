"""Written by `jodem setup-convlab`, in place of the file that ConvLab would download and run."""

from jodem_pipelines.database import Database

__all__ = ["Database"]
