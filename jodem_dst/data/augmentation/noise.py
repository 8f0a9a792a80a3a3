"""Text as people type it in a hurry, or as speech recognition writes it."""

import re
from dataclasses import replace
from random import Random

from jodem_dst.core.values.numbers import spell
from jodem_dst.data.dialogues import Conversation

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_BESIDE = {
    c: row[max(0, i - 1) : i] + row[i + 1 : i + 2] for row in _ROWS for i, c in enumerate(row)
}
_ALL_LOWER = 0.3
"""The share of noisy dialogues that have no capitals on either side, as a call's transcript."""


def noisy(conversation: Conversation, rng: Random) -> Conversation:
    turns = (replace(turn, user=add_noise(turn.user, rng)) for turn in conversation.turns)
    if rng.random() < _ALL_LOWER:
        turns = (replace(t, user=t.user.lower(), system=t.system.lower()) for t in turns)
    return replace(conversation, turns=tuple(turns))


def add_noise(text: str, rng: Random, typo_rate: float = 0.05) -> str:
    """Half the time each, speak the numbers, lose the case and lose the punctuation. Add typos."""
    if rng.random() < 0.5:
        text = speak_numbers(text, rng)
    if rng.random() < 0.5:
        text = text.lower()
    if rng.random() < 0.5:
        text = " ".join(re.sub(r"[.,;!?\"]|(?<!\d):|:(?!\d)", " ", text.replace("'", "")).split())
    return re.sub(
        r"[A-Za-z]+", lambda m: typo(m[0], rng) if rng.random() < typo_rate else m[0], text
    )


def typo(word: str, rng: Random) -> str:
    """Drop, double, swap or mistype one letter."""
    at = rng.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    slips = [letter * 2 + tail, rng.choice(_BESIDE[letter.lower()]) + tail]
    if len(word) > 1:
        slips.append(tail)
    if tail and tail[0] != letter:
        slips.append(tail[0] + letter + tail[1:])
    return head + rng.choice(slips)


def speak_numbers(text: str, rng: Random) -> str:
    """Write times and small numbers as they are said."""
    clock = r"\b([01]?\d|2[0-3]):([0-5]\d)\b(?! ?[apAP]\.?[mM]\b)"
    text = re.sub(r"(?<![\w:.])\d\d?(?![\w:]|\.\d)", lambda m: spell(int(m[0])), text)
    return re.sub(clock, lambda m: say_time(int(m[1]), int(m[2]), rng), text)


def say_time(hour: int, minute: int, rng: Random) -> str:
    """Say a time in one of the usual ways, always with its half of the day."""
    face, half = hour % 12 or 12, "am" if hour < 12 else "pm"
    part = "in the " + ("morning" if hour < 12 else "afternoon" if hour < 18 else "evening")
    minutes = f" {'oh ' if minute < 10 else ''}{spell(minute)}" if minute else ""
    ways = [f"{spell(face)}{minutes} {half}", f"{face}{f':{minute:02}' if minute else ''} {half}"]
    if minute == 0:
        ways.append("noon" if hour == 12 else f"{spell(face)} o'clock {part}")
    elif minute in (15, 30):
        ways.append(f"{'half' if minute == 30 else 'quarter'} past {spell(face)} {part}")
    elif minute == 45 and face != 11:
        ways.append(f"quarter to {spell(face % 12 + 1)} {part}")
    return rng.choice(ways)
