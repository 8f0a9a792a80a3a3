"""A simulated user's goal, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from jodem_pipelines.compat import slot_name


def goal_text(goal: Mapping[str, Mapping[str, Any]]) -> str:
    """Return a line for each domain."""
    return "\n".join(f"{name.capitalize()}: {' '.join(_steps(goal[name]))}" for name in goal)


def _steps(parts: Mapping[str, Any]) -> Iterator[str]:
    for verb, part in (("Find one with", "info"), ("Book it with", "book")):
        if wanted := parts.get(part):
            first = parts.get(f"fail_{part}") or wanted
            yield f"{verb} {_listed(first)}."
            if changed := {slot: v for slot, v in wanted.items() if first.get(slot) != v}:
                yield f"If that fails, try {_listed(changed)}."
    if asked := parts.get("reqt"):
        yield f"Ask for its {', '.join(map(slot_name, asked))}."


def _listed(values: Mapping[str, str]) -> str:
    return ", ".join(f"{slot_name(field)} “{value}”" for field, value in values.items())
