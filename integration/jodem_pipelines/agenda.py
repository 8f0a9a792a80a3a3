"""Importing this lets ConvLab's agenda user run on Python 3.11. No file of ConvLab is changed."""

from convlab.policy.rule.multiwoz import RulePolicy

from jodem_pipelines.compat import mend_agenda

__all__ = ["AgendaUser"]

mend_agenda()


class AgendaUser(RulePolicy):
    """`RulePolicy(character="usr")`, for configs: a worker that is sent one imports this module."""

    def __init__(self) -> None:
        super().__init__(character="usr")
