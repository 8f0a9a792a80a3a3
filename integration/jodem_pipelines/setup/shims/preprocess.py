"""Written by `jodem setup-convlab`, in place of the file that ConvLab would download and run."""

from jodem_dst.data.multiwoz.act_names import LEGACY_SLOTS as reverse_da_slot_name_map
from jodem_pipelines.compat import mend_agenda, normalize_domain_slot_value, reverse_da

__all__ = ["normalize_domain_slot_value", "reverse_da", "reverse_da_slot_name_map"]

mend_agenda()
