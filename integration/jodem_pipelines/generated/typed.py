"""Short dialogues as people type them: terse, with corrections, refusals, typos and small talk."""

from collections.abc import Iterator
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key
from jodem_dst.data.augmentation.noise import add_noise
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.spelling import UNSURE
from jodem_pipelines.generated.phrasebook import PHRASES, PLACES, Phrasebook, phrases_of

_DOMAINS = {"restaurant": 7, "hotel": 7, "attraction": 4, "train": 6, "taxi": 4}
_RARE_DOMAINS = {"hospital": 1.2, "police": 0.8}


def typed_dialogues(count: int, schema: Schema) -> Iterator[Conversation]:
    for number in range(count):
        yield Conversation(f"typed-{number}", _Writer(schema, Random(f"typed/{number}")).write())


class _Writer:
    """Writes one dialogue. Each move changes `state` and returns what the user types."""

    def __init__(self, schema: Schema, rng: Random) -> None:
        self.schema, self.rng = schema, rng
        self.book = Phrasebook(schema, rng)
        self.say = self.book.expand
        self.state: dict[Key, str] = {}
        self.turns: list[Turn] = []
        self.requests: list[Key] = []
        self.system = self.say("<greeting>") if self.chance(0.2) else ""
        self.has_typos = self.chance(0.25)
        self.case = rng.choice((str, str, str.capitalize, str.capitalize, str.title))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def write(self) -> tuple[Turn, ...]:
        weights = _DOMAINS | _RARE_DOMAINS
        count = self.rng.choice((1, 1, 2, 2, 3))
        domains = list(
            dict.fromkeys(self.rng.choices(list(weights), list(weights.values()), k=count))
        )
        if self.chance(0.12):
            self.tour()
            domains = []
        while domains:
            if self.chance(0.1):
                self.small_talk()
            domain = domains.pop()
            text = self.say("<next> " if self.turns else "<hi>") + self.opening(domain)
            if domains and self.chance(0.2):
                text += self.say("{ and |, and also |. also | plus |. and }") + self.opening(
                    domains.pop()
                )
                self.add(text)
                continue
            if self.chance(0.15):
                text += self.say("{. |, }<aside>")
            if self.chance(0.6 if domain in _RARE_DOMAINS else 0.08):
                text += self.say("{. |, |? }") + self.request(domain)
            self.add(text)
            moves = {self.answer: 5, self.more: 3, self.correct: 3, self.offer: 3, self.ask: 2.5}
            moves |= {self.withdraw: 0.6, self.booking: 2}
            for _ in range(self.rng.choice((0, 1, 1, 2, 2, 3))):
                if text := self.rng.choices(list(moves), list(moves.values()))[0](domain):
                    self.add(text)
        if self.chance(0.12):
            intent = self.rng.choice(("thank", "bye"))
            self.add(self.say(f"<{intent}>"), intent)
        elif self.chance(0.08):
            self.small_talk()
        return tuple(self.turns)

    def add(self, text: str, *intents: str) -> None:
        end = "" if text.endswith((".", "?", "!")) else self.say("<end>")
        text = self.case(" ".join((text + end).split()))
        text = add_noise(text, self.rng, 0.12) if self.has_typos else text
        self.turns.append(Turn(text, self.system, dict(self.state), tuple(self.requests), intents))
        self.system, self.requests = self.say("<neutral>"), []

    def free(self, domain: str, *, booking: bool | None = None) -> list[Key]:
        """Return the domain's empty slots, but for its name, in a random order."""
        keys = [
            key
            for key in self.schema.keys
            if key[0] == domain and key[1] != "name" and self.state.get(key, UNSURE) == UNSURE
            if booking in (None, key[1].startswith("book"))
        ]
        return self.rng.sample(keys, len(keys))

    def fill(self, key: Key, *styles: str) -> str:
        """Give a slot a new value, worded in the first of `styles` that it has."""
        phrases = phrases_of(key)
        sources = [
            other
            for other, value in self.state.items()
            if other[0] != key[0] and other[1].removeprefix("book ") == key[1].removeprefix("book ")
            if value not in (DONTCARE, UNSURE)
            and self.turns
            and other in (self.turns[-1].state or {})
        ]
        if len(sources) == 1 and "same" in phrases and "before" not in styles and self.chance(0.5):
            self.state[key] = self.state[sources[0]]
            return self.say(phrases["same"], source=sources[0][0])
        value = self.renew(key)
        if value == "no":
            return self.say(phrases["without"])
        if key[1] == "book people" and value in PHRASES["paraphrases"] and self.chance(0.35):
            return self.say(PHRASES["paraphrases"][value])
        style = next(style for style in (*styles, "short") if style in phrases)
        return self.say(phrases[style], self.book.typed(key, value))

    def listing(self, keys: list[Key]) -> str:
        return self.say("{, |, | | and }").join(self.fill(key) for key in keys)

    def opening(self, domain: str) -> str:
        if domain in PLACES and self.chance(0.2):
            return self.by_name(domain)
        if domain in _RARE_DOMAINS and self.chance(0.3):
            self.requests.append((domain, "address"))
            return self.say(f"<where> {PHRASES['buildings'][domain]}")
        keys = self.free(domain, booking=None if self.chance(0.3) else False)
        keys = keys[: self.rng.choice((0, 1, 1, 2, 2, 2, 3, 3, 4))]
        if domain in ("train", "taxi") and self.chance(0.5):
            route = [(domain, "departure"), (domain, "destination")][self.chance(0.4) :]
            keys = route + [key for key in keys[:2] if key not in route]
        thing = self.say(PHRASES["domains"][domain])
        if (domain, "food") in keys and self.chance(0.5):
            return self.say("{|<want> }") + self.listing(keys)
        if keys[:2] == [(domain, "departure"), (domain, "destination")] and self.chance(0.2):
            start, end = (self.named(key) for key in keys[:2])
            return f"{domain} {start} {self.say('{to|to|-|->}')} {end} {self.listing(keys[2:])}"
        front = [key for key in keys if "before" in phrases_of(key) and self.chance(0.7)]
        keys = [key for key in keys if key not in front]
        if (domain, "type") in keys or front:
            words = [self.fill(key, "before") for key in front]
            has_type = (domain, "type") in keys
            noun = self.named((domain, "type")) if has_type else self.say(PHRASES["nouns"][domain])
            thing = " ".join([self.say("{a|a|}"), *words, noun])
            keys = [key for key in keys if key[1] != "type"]
        if self.chance(0.25):
            mark = self.say("{,|:||}") if keys else ""
            return f"{thing.removeprefix('a ')}{mark} {self.listing(keys)}"
        details = " ".join(self.fill(key, "attached") for key in keys)
        return f"{self.say('{<want>|<want>|<want>|}')} {thing} {details}".rstrip() + self.say(
            "<please>"
        )

    def named(self, key: Key) -> str:
        return self.book.typed(key, self.renew(key))

    def renew(self, key: Key) -> str:
        old = self.state.get(key)
        while self.state.get(key) == old:
            self.state[key] = self.book.value(key)
        return self.state[key]

    def by_name(self, domain: str) -> str:
        typed = self.named((domain, "name"))
        is_known = self.state[domain, "name"] in self.schema.values((domain, "name"))
        text = self.say(
            PHRASES["named"]["known" if is_known and self.chance(0.3) else domain], typed
        )
        if self.chance(0.25):
            text += " " + " ".join(
                self.fill(k, "attached") for k in self.free(domain, booking=True)
            )
        return text

    def tour(self) -> None:
        """Choose places, then take a taxi between them."""
        ends = self.rng.sample(PLACES, 2)
        for domain in ends:
            if self.chance(0.7):
                self.add(self.say("<next> " if self.turns else "<hi>") + self.by_name(domain))
            else:
                self.add(self.opening(domain))
                if (domain, "name") not in self.state:
                    self.add(self.offer(domain, refusal=0))
        self.rng.shuffle(ends)
        legs = []
        for key, domain in zip((("taxi", "departure"), ("taxi", "destination")), ends, strict=True):
            if self.chance(0.85):
                self.state[key] = self.state[domain, "name"]
                legs.append(
                    self.say(phrases_of(key)["attached"], self.say(PHRASES["places"][domain]))
                )
            elif self.chance(0.6):
                legs.append(self.fill(key, "attached"))
        legs = legs[::-1] if self.chance(0.15) else legs
        if self.chance(0.4):
            legs.append(self.fill(("taxi", self.rng.choice(("leave at", "arrive by"))), "attached"))
        self.add(
            self.say(f"<next> {{<want>|book|}} {PHRASES['domains']['taxi']} ") + " ".join(legs)
        )

    def answer(self, domain: str) -> str:
        if not (keys := self.free(domain)):
            return ""
        key, phrases = keys[0], phrases_of(keys[0])
        self.system = self.say("{||Sure. |There are several. |OK. }" + phrases["question"])
        can_waive = key[1] not in ("departure", "destination") and "book" not in key[1]
        if can_waive and self.chance(0.25):
            self.state[key] = DONTCARE
            text = self.say("<any>" if self.chance(0.5) else self.waiver(key))
        elif self.schema.slots[key].cues and self.chance(0.7):
            self.state[key] = "yes" if self.chance(0.75) else "no"
            text = self.say("{yes|yeah|yep|i do|definitely|yes i do|of course}<please>")
            text = text if self.state[key] == "yes" else self.say("<no>")
        elif self.chance(0.12) and len(keys) > 1 and "bare" not in phrases_of(keys[1]):
            return self.fill(keys[1])  # The question goes unanswered.
        else:
            text = self.fill(key, *(["bare"] if self.chance(0.6) else []))
        if extra := keys[1 : 1 + self.rng.choice((0, 0, 0, 1, 1, 2))]:
            text += self.say("{, |. | and |, but }") + self.listing(extra)
        return text + self.say("<please>")

    def waiver(self, key: Key) -> str:
        phrases = phrases_of(key)
        name = phrases["name"]
        return self.rng.choice(
            [
                f"any {name} {{will do|works|is ok|}}",
                f"{{the |}}{name} {{doesn't matter|isn't important|is irrelevant}}",
                f"{{i don't mind|not fussed|don't care}} about the {name}",
                phrases.get("anything", f"no preference on {name}"),
            ]
        )

    def more(self, domain: str) -> str:
        keys = self.free(domain)[: self.rng.choice((1, 1, 2))]
        if keys and keys[0][1] in ("area", "price range", "food", "stars") and self.chance(0.2):
            self.state[keys[0]] = DONTCARE
            return self.say(self.waiver(keys[0]))
        lead = self.say("{||oh and |also |and |preferably |make sure: |ideally }")
        return lead + self.listing(keys) if keys else ""

    def stated(self, domain: str) -> list[Key]:
        return [
            key
            for key, value in self.state.items()
            if key[0] == domain and key[1] != "name" and value not in (DONTCARE, UNSURE)
        ]

    def correct(self, domain: str) -> str:
        if not (keys := [key for key in self.stated(domain) if not self.schema.slots[key].cues]):
            return ""
        key = self.rng.choice(keys)
        old = self.book.typed(key, self.state[key])
        if self.chance(0.2):
            self.system = self.say("{Sorry, nothing matches.|That is not available.|I found none.}")
        is_plain = self.schema.slots[key].kind == "closed" or key[1] in ("food", "type")
        if is_plain or self.chance(0.6):
            new = self.named(key) if is_plain else self.fill(key)
        else:
            before = self.state[key]
            new = self.named(key)
            rivals = [other for other in keys if self.state[other] == before]
            if not rivals:  # The old value alone says which slot is meant.
                return self.say(f"<oops>, {{$v, not {old}|not {old}, $v|$v instead of {old}}}", new)
            return self.say(f"change the {phrases_of(key)['name']} to $v", new)
        pattern = (
            "{<oops>, |<oops>, |}{make it $v|i meant $v|$v instead|let's do $v|can we switch to $v|"
            f"$v, not {old}|not {old}, $v|$v rather than {old}|forget {old}, $v|i'd prefer $v|"
            f"instead of {old} try $v|what about $v|i said $v|change that to $v}}"
        )
        extra = self.free(domain)[: self.chance(0.25)]
        return self.say(pattern, new) + (f". {self.listing(extra)}" if extra else "")

    def withdraw(self, domain: str) -> str:
        if not (keys := self.stated(domain)):
            return ""
        key = self.rng.choice(keys)
        if key[1] in ("area", "price range", "food") and self.chance(0.5):
            self.state[key] = DONTCARE
            return self.say(f"<oops>, {self.waiver(key)}")
        del self.state[key]
        name = phrases_of(key)["name"]
        return self.say(
            f"{{forget|drop|remove|clear|cancel}} the {name}{{| requirement| i gave you}}"
        )

    def offer(self, domain: str, refusal: float = 0.45) -> str:
        key = domain, "name"
        if domain not in PLACES or key in self.state:
            return ""
        name = self.book.value(key)
        self.system = self.say("<offer>", name.title())
        if self.chance(refusal):
            extra = self.free(domain, booking=False)[: self.chance(0.6)]
            lead = self.say("{. anything |. how about |, i'd like |. got one |. }")
            return self.say("<refuse>", name) + (lead + self.listing(extra) if extra else "")
        self.state[key] = name
        follow = self.rng.choice((self.booking, self.booking, self.request, lambda _: ""))(domain)
        return self.say("<yes>{,|.} ") + follow if follow else self.say("<accept>")

    def booking(self, domain: str) -> str:
        keys = self.free(domain, booking=True)[: self.rng.choice((1, 2, 3, 3, 3))]
        if not keys or self.chance(0.4):
            return self.listing(keys)
        table = "|a table|table|book a table" if domain == "restaurant" else ""
        lead = self.say(f"{{book it|reserve it|book|can you book that|make a booking{table}}} ")
        return lead + " ".join(self.fill(key, "attached") for key in keys)

    def ask(self, domain: str) -> str:
        if domain == "train":
            self.system = self.say(
                "{TR{2045|7310|0958} {leaves|arrives} at {8:21|14:40|19:07}.|<neutral>}"
            )
        return self.request(domain)

    def request(self, domain: str) -> str:
        wordings = {
            slot: words
            for slot in self.schema.domains[domain].requests
            if (
                words := PHRASES["requests"].get(f"{domain}-{slot}")
                or PHRASES["requests"].get(slot)
            )
        }
        slots = self.rng.sample(
            list(wordings), min(len(wordings), self.rng.choice((1, 1, 2, 2, 3)))
        )
        self.requests += [(domain, slot) for slot in slots]
        if self.chance(0.4):
            return self.say("{ and |? |, }").join(self.say(wordings[slot][1]) for slot in slots)
        nouns = self.say("{ and |, | and the }").join(self.say(wordings[slot][0]) for slot in slots)
        return self.say(f"{{<ask> |<ask> |}}{nouns}<please>")

    def small_talk(self) -> None:
        self.add(self.say("<chat>"))
        self.system = self.say("<chat_reply>")
