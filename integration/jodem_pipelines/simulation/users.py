"""The simulated users' voices. All of them speak for ConvLab's agenda policy."""

from random import Random
from typing import Any

from convlab.nlg import NLG
from convlab.nlg.template.multiwoz import TemplateNLG

from jodem_dst.data.augmentation.noise import add_noise
from jodem_pipelines.compat import Act
from jodem_pipelines.simulation.wording import Wording


class Voice(NLG):
    """ConvLab's manual templates, or people's wording where it fits, with or without noise."""

    def __init__(self, wording: Wording | None = None, *, noisy: bool = False) -> None:
        self.templates = TemplateNLG(is_user=True, mode="manual")
        self._wording, self._noisy = wording, noisy
        self.rng = Random(0)
        self.used_template = False
        self.info_dict: dict[str, Any] = {}

    def generate(self, acts: list[Act]) -> str:
        parts = list(self._wording.say(acts, self.rng)) if self._wording else []
        self.used_template = not parts or not all(isinstance(part, str) for part in parts)
        texts = [p if isinstance(p, str) else self.templates.generate([p]) for p in parts]
        text = " ".join(texts).strip() if parts else str(self.templates.generate(acts))
        return add_noise(text, self.rng) if self._noisy else text
