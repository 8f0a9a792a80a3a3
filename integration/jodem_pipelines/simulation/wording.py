"""Sentences that people wrote, with their values cut out, indexed by what they say."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, State, as_texts
from jodem_dst.core.values.numbers import SPOKEN
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_pipelines.compat import Act
from jodem_pipelines.simulation.keywords import DOMAINS, domains_named, slots_asked

Meaning = tuple[str, str, str, str]
"""An act whose value, if the sentence spells it out, is left open."""

_OPEN, _SAME = "*", "same"
_PICK = re.compile(
    r"\b(pick|choose|recommend|suggest) (one|any|something|for me)|surprise me|"
    r"any ?(one|of (them|those))( is| will| would|, )|your favou?rite",
    re.IGNORECASE,
)
_NO_BOOKING = re.compile(r"(n't|not|no) (need|want|looking|ready)[^.?]{0,15} book", re.IGNORECASE)
_SOURCE = re.compile(r"\bas (?:the|my|our) (hotel|restaurant|attraction)\b", re.IGNORECASE)
_UNLABELLED = re.compile(
    r"\d|\bsame\b|\b(near|close to)|n't (matter|care)|preference|picky|wi-?fi|internet|parking|"
    rf"\bstars?\b|\b(?!one\b){SPOKEN}|\b(myself|just me)",
    re.IGNORECASE,
)
_SLOT_WORDS = {
    "area": r"area|part of town|location",
    "price range": r"price",
    "food": r"food|cuisine",
    "leave at": r"leav|depart",
    "arrive by": r"arriv",
    "stars": r"star",
    "type": r"type|kind",
}


def meaning_of(act: Act, schema: Schema) -> Meaning:
    intent, domain, slot, value = act
    slot = "" if slot == "none" else slot.lower()
    if slot in ("choice", "notbook"):
        return intent, "", slot, ""
    if intent != "inform" or (domain, slot) not in schema.slots:
        return intent, domain, slot, ""
    if _SAME in value.split():
        return intent, domain, slot, _SAME
    return intent, domain, slot, value if value in (DONTCARE, "yes", "no") else _OPEN


@dataclass(frozen=True)
class Sentence:
    parts: tuple[str, ...]
    """Text, then the name of a slot whose value goes there, and so on in turn."""

    def fill(self, values: dict[str, str]) -> str:
        return "".join(values[part] if i % 2 else part for i, part in enumerate(self.parts))


class Wording:
    """Keeps the user turns that say just what their labels say, and nothing more."""

    def __init__(self, schema: Schema, conversations: Iterable[Conversation]) -> None:
        self._schema = schema
        names = {
            re.escape(name.removeprefix("the "))
            for slot in schema.slots.values()
            if not slot.cues and slot.kind != "count"
            for name in (*slot.values, *(a for aliases in slot.aliases.values() for a in aliases))
        } - {"hotel", "hotels", "place", "ask"}
        self._values = re.compile(rf"\b({'|'.join(sorted(names, key=len, reverse=True))})\b")
        self.sentences: dict[frozenset[Meaning], list[Sentence]] = {}
        for conversation in conversations:
            for meanings, sentence in self._read(conversation):
                self.sentences.setdefault(meanings, []).append(sentence)

    def skeleton(self, text: str) -> str:
        """Reduce text to its wording alone: no values, case or punctuation."""
        return re.sub("[^a-z]", "", self._values.sub("", text.lower()))

    def forget(self, texts: Iterable[str]) -> None:
        """Drop each sentence that has the wording of one of `texts`."""
        known = set(map(self.skeleton, texts))
        self.keep(lambda _, sentence: self.skeleton(" ".join(sentence.parts[::2])) not in known)

    def keep(self, is_wanted: Callable[[frozenset[Meaning], Sentence], bool]) -> None:
        kept = {
            meanings: [sentence for sentence in group if is_wanted(meanings, sentence)]
            for meanings, group in self.sentences.items()
        }
        self.sentences = {meanings: group for meanings, group in kept.items() if group}

    def say(self, acts: list[Act], rng: Random) -> Iterator[str | Act]:
        """Cover the acts with few sentences, in order. An act that none fits is handed back."""
        left = list(acts)
        while left:
            first, others = left[0], left[1:]
            groups = (
                [first, *rest]
                for n in range(len(others), -1, -1)
                for rest in combinations(others, n)
            )
            for group in groups:
                meanings = frozenset(meaning_of(act, self._schema) for act in group)
                if len(meanings) == len(group) and meanings in self.sentences:
                    values = {slot: value for _, _, slot, value in group}
                    sources = [m[1] for act in group if (m := _SOURCE.search(act[3]))]
                    values["source"] = next(iter(sources), "")
                    yield rng.choice(self.sentences[meanings]).fill(values)
                    break
            else:
                group = [first]
                yield first
            left = [act for act in left if act not in group]

    def _read(self, conversation: Conversation) -> Iterator[tuple[frozenset[Meaning], Sentence]]:
        states = [{}, *(turn.state or {} for turn in conversation.turns)]
        moves = [{k: v for k, v in b.items() if a.get(k) != v} for a, b in pairwise(states)]
        for index, turn in enumerate(conversation.turns):
            coming = next((next(iter(move))[0] for move in moves[index + 1 :] if move), None)
            if turn.requests is not None and (found := self._cut(turn, moves[index], coming)):
                yield found

    def _cut(
        self, turn: Turn, moved: State, coming: str | None
    ) -> tuple[frozenset[Meaning], Sentence] | None:
        text = " ".join(turn.user.split())
        meanings = {("request", *key, "") for key in turn.requests or ()}
        holes: list[tuple[int, int, str]] = []
        excused: list[str] = []
        for key, value in as_texts(moved).items():
            kind = self._place(key, value, text, holes, excused)
            if kind:
                meanings.add(("inform", *key, kind))
            elif key[1] != "name":  # A name may have come from the system's offer.
                return None
        holes.sort()
        edges = [0, *(edge for start, end, _ in holes for edge in (start, end)), len(text)]
        if edges != sorted(edges):
            return None
        parts = [text[start:end] for start, end in pairwise(edges)]
        parts[1::2] = [name for _, _, name in holes]
        rest = " ".join(parts[::2])
        excused += (
            [r"\bstars?\b|wi-?fi|internet|parking"] if "hotel" in dict(turn.requests or ()) else []
        )
        bare = re.sub("|".join(excused), "", rest, flags=re.IGNORECASE) if excused else rest
        named = set(domains_named(rest))
        meanings = meanings or self._without_slots(turn, named, coming)
        domains = {meaning[1] for meaning in meanings}
        is_clean = (
            len(domains) == 1
            and named <= (DOMAINS.keys() - {"train"} if domains == {"taxi"} and moved else domains)
            and len(slots_asked(rest)) <= len(turn.requests or ())
            and not _UNLABELLED.search(bare)
            and not self._values.search(rest.lower().replace("in cambridge", ""))
        )
        return (frozenset(meanings), Sentence(tuple(parts))) if is_clean else None

    def _place(
        self, key: Key, value: str, text: str, holes: list[tuple[int, int, str]], excused: list[str]
    ) -> str | None:
        """Find how `text` gives a value. Note its place, and the words that go with it."""
        if key not in self._schema.slots:
            return None
        slot, cues = key[1], self._schema.slots[key].cues
        if value == DONTCARE:
            excused.append(r"n't (matter|care)|preference|picky")
            return value if re.search(_SLOT_WORDS.get(slot, slot), text, re.IGNORECASE) else None
        if cues:
            excused.append("|".join([*cues, "wi-fi"] if slot == "internet" else cues))
            is_negated = re.search(r"n't|\bnot\b", text, re.IGNORECASE)
            is_said = re.search(excused[-1], text, re.IGNORECASE)
            return value if is_said and bool(is_negated) == (value == "no") else None
        places = self._schema.kinds[key].find(text, self._schema.normalise(key, value) or value)
        if len(places) == 1 and text[slice(*places[0])].lower() != "one":
            start, end = places[0]
            holes.append((start, end, slot))
            excused += [r"\bstars?\b"] if slot == "stars" else []
            return _OPEN
        source = _SOURCE.search(text)
        is_sourced = slot in ("area", "price range")
        if not places and _SAME in text.lower() and bool(source) == is_sourced:
            excused.append(r"\bsame\b")
            if source and (*source.span(1), "source") not in holes:
                holes.append((*source.span(1), "source"))
            return _SAME
        return None

    def _without_slots(self, turn: Turn, named: set[str], coming: str | None) -> set[Meaning]:
        if _NO_BOOKING.search(turn.user):
            return {("inform", "", "notbook", "")}
        if _PICK.search(turn.user):
            return {("inform", "", "choice", "")}
        if "bye" in turn.intents or ("thank" in turn.intents and not coming):
            return {("bye", "general", "", "")}
        is_opening = coming and named == {coming} and not re.search(r"\bbook", turn.user)
        return {("inform", coming, "", "")} if coming and is_opening else set()
