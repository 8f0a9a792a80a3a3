"""The network: from token ids to scores. It knows nothing of files, text or the state."""

from jodem_dst.model.network.model import Network, Past

__all__ = ["Network", "Past"]
