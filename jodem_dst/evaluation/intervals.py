"""95% intervals by a bootstrap over dialogues, since the turns of one are not independent."""

from dataclasses import dataclass, field

import numpy as np

Interval = tuple[float, float]
RESAMPLES = 2000


@dataclass
class Ratio:
    """A percentage, to whose part and whole each dialogue adds."""

    _counts: list[tuple[float, float]] = field(default_factory=list)

    def add(self, part: float, whole: float) -> None:
        """Count one dialogue. With a whole of 0, it has no say."""
        if whole:
            self._counts.append((part, whole))

    @property
    def value(self) -> float | None:
        whole = sum(whole for _, whole in self._counts)
        return 100 * sum(part for part, _ in self._counts) / whole if whole else None

    def interval(self) -> Interval | None:
        """Return the percentile interval, or None for fewer than two dialogues. It is seeded."""
        if (size := len(self._counts)) < 2:
            return None
        (parts, wholes), rng = np.array(self._counts, float).T, np.random.default_rng(0)
        draws = (rng.integers(size, size=size) for _ in range(RESAMPLES))
        values = [100 * parts[drawn].sum() / wholes[drawn].sum() for drawn in draws]
        low, high = np.percentile(values, (2.5, 97.5)).tolist()
        return low, high
