"""Words that acknowledge, withdraw, refer or leave a choice open. They check guesses."""

import re

from jodem_dst.core.state import Key
from jodem_dst.core.values.words import form_of

_EMPTY = frozenset(
    "ok okay k kk yes yeah yep yup sure fine good great perfect lovely cool right alright all "
    "thanks thank you thx ta cheers please pls that thats it its is sounds works will do be "
    "very much so then and oh ah hm hmm um go ahead got i see bye goodbye".split()
)
_INDIFFERENT = re.compile(
    r"\b(?:any(?:where|time|day|thing|one|body)?\b(?! else)|wh(?:at|ich|en|er|o)ever|either"
    r"|(?:dont|doesnt|not|never) (?:\w+ ){0,2}"
    r"(?:care|mind|matter|need|fuss\w+|bother\w+|picky|important)"
    r"|no (?:\w+ )?(?:preference|matter|need)|dontcare|flexible|up to you|you (?:choose|pick)"
    r"|surprise me)\b"
)
_WITHDRAWS = re.compile(
    r"\b(?:no(?! problem| worries| thank)|not|dont|never ?mind|forget|drop|remove|delete|clear"
    r"|cancel|scrap|scratch|skip|ignore|without|instead|different|another|other"
    r"|(?:take|leave) \w+ (?:off|out|blank)|some(?:thing|where) else|start (?:over|again))\b"
)
_CALLS_OFF = re.compile(
    r"(?:(?:please|pls|ok|okay|oh|no|sorry|actually|just|(?:can|could) you) )*(?:cancel|scrap)"
    r"(?: it| that|(?: the| my| our| that)? (?:booking|reservation|order|appointment))?"
    r"(?: please| pls| then| thanks)*"
)
_REFERS = re.compile(r"\b(?:same|match\w*|as (?:before|well)|(?:to|from|near) there|both)\b")


def is_empty(text: str) -> bool:
    """Say whether `text` only acknowledges, as "ok, thanks" does."""
    return _EMPTY.issuperset(form_of(text))


def is_indifferent(text: str) -> bool:
    """Say whether `text` has words by which any value would do."""
    return bool(_INDIFFERENT.search(" ".join(form_of(text))))


def withdraws(text: str) -> bool:
    """Say whether `text` has words that take something back."""
    return bool(_WITHDRAWS.search(" ".join(form_of(text))))


def calls_off(text: str) -> bool:
    """Say whether `text` is an order to cancel and no more, as "please cancel it" is."""
    return bool(_CALLS_OFF.fullmatch(" ".join(form_of(text))))


def is_reference(text: str) -> bool:
    """Say whether `text` points back at something, as "the same area" and "that day" do."""
    words = " ".join(form_of(text))
    return bool(_REFERS.search(words) or re.search(r"\b(?:that|there|then|one|near\w*)\b", words))


def says_same(text: str) -> bool:
    """Say whether `text` asks for what another slot holds, as "the same area" does."""
    return "same" in form_of(text)


def refers(text: str, source: Key) -> bool:
    """Say whether `text` has words that may point at the slot `source`."""
    words = form_of(text)
    is_named = not set(words).isdisjoint(form_of(" ".join(source)))
    return is_named or bool(_REFERS.search(" ".join(words)))
