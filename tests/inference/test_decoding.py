"""From the network's scores to decisions, with pointers that are set by the test."""

import numpy as np
import pytest

from jodem_dst.core.decisions import Decision
from jodem_dst.core.state import ACTS, Evidence
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.schemas import read_schema
from jodem_dst.inference.decoding import Decoder, without_rivals
from jodem_dst.inference.spans import Window
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.folder import Folder
from jodem_dst.model.inputs import Role
from jodem_dst.model.scores import HOWS, DescribedScores
from tests.tiny import PIZZERIA


@pytest.fixture(scope="module")
def point():
    """Tokenise a text, and return a way to put a pointer's weight on its words."""
    tokenize = TurnTokenizer(Folder.open().tokenizer(), 160)

    def prepare(text):
        [chunk] = tokenize(0, "", text)
        words = ["[CLS]", *(text[left:right] for left, right in chunk.offsets[1:])]
        return chunk, lambda weights: np.log([weights.get(word, 1e-6) for word in words])

    return prepare


@pytest.mark.parametrize(
    ("starts", "ends", "span"),
    [
        ({"kings": 0.9}, {"kings": 0.3, "lynn": 0.6}, "kings lynn"),
        ({"kings": 0.7, "ely": 0.3}, {"lynn": 0.4, "ely": 0.6}, "kings lynn"),
        ({"[CLS]": 0.8, "ely": 0.2}, {"[CLS]": 0.8, "ely": 0.2}, None),
    ],
)
def test_the_span_is_the_likeliest_single_mention(point, starts, ends, span):
    chunk, logits = point("to kings lynn from ely")
    assert Window([chunk], 24).ranked(logits(starts), logits(ends), Role.USER)[0].text == span


@pytest.mark.parametrize(
    ("starts", "ends", "items"),
    [
        ({"red": 0.5, "ham": 0.4}, {"onion": 0.5, "ham": 0.5}, ["red onion", "ham"]),
        ({"red": 0.6, "onion": 0.4}, {"onion": 0.9}, ["red onion"]),
        ({"red": 0.95, "ham": 0.05}, {"onion": 0.95, "ham": 0.05}, ["red onion"]),
        ({"[CLS]": 0.9, "ham": 0.1}, {"[CLS]": 0.9, "ham": 0.1}, [None]),
    ],
)
def test_pointers_that_share_their_weight_give_several_spans(point, starts, ends, items):
    chunk, logits = point("with red onion and ham")
    spans = Window([chunk], 24).several(logits(starts), logits(ends))
    assert [span.text for span in spans] == items


def decode(
    point,
    text,
    slot,
    word,
    *,
    gate=-9.0,
    reject=-9.0,
    acts=(),
    how="user",
    source=0,
    schema=PIZZERIA,
):
    """Decode one active slot, whose pointers are on `word` and whose last choice is sure."""
    chunk, logits = point(text)
    config, schema = Folder.open().config, read_schema(schema)
    network = config.network.model_copy(update={"heads": "described"})
    config = config.model_copy(update={"network": network, "slot_schema": schema})
    pointer, value = logits({word: 1})[None], np.array([[0.0, 0.0, 9.0]])
    scores = DescribedScores(
        relevance=np.concatenate(
            [np.zeros(len(schema.keys)), 3 * np.eye(len(schema.domains))[0], [9]]
        ),
        active=np.array([slot]),
        gate=np.array([gate]),
        how=np.log([[1 if name == how else 1e-6 for name in HOWS]]),
        value=value,
        source=9 * np.eye(len(schema.keys) + 1)[[source]],
        start=pointer,
        end=pointer,
        reject=np.array([reject]),
        reject_value=value,
        reject_start=pointer,
        reject_end=pointer,
        acts=np.array([dict(acts).get(act, -9.0) for act in ACTS]),
    )
    return Decoder(config)(scores, [chunk])


def test_an_active_row_is_decoded_as_its_own_slot(point):
    decisions = decode(point, "with ham", 1, "ham", gate=9.0)
    assert [(d.key, d.text, d.fallback) for d in decisions.slots] == [
        (("order", "topping"), "ham", None)
    ]
    assert decisions.domain == "order"
    assert [key for key, _ in decisions.requests] == [("order", "price")]


def test_a_paraphrase_that_is_rejected_has_a_closed_value_to_fall_back_on(point):
    [rejection] = decode(point, "nothing huge", 0, "huge", reject=9.0).rejections
    assert (rejection.key, rejection.text, rejection.fallback) == (
        ("order", "size"),
        "huge",
        "large",
    )


def test_an_act_that_clears_needs_more_than_even_odds(point):
    acts = {"thank": 0.5, "cancel": 0.5, "restart": 5.0}
    decisions = decode(point, "fine", 0, "fine", acts=acts)
    assert (decisions.acts, decisions.intents) == (("restart", "thank"), ("thank",))


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("Please cancel it.", ("cancel",)),
        ("could you cancel my booking please", ("cancel",)),
        ("can I cancel later?", ()),
        ("don't cancel it", ()),
        ("cancel the olives", ()),
    ],
)
def test_a_plain_order_to_cancel_needs_less_than_even_odds(point, text, acts):
    assert decode(point, text, 0, "cancel", acts={"cancel": -0.5}).acts == acts


def test_of_two_like_slots_that_claim_the_same_words_the_surer_keeps_them():
    def claim(domain, slot, confidence, start=0):
        words = Evidence(0, "user", start, start + 3)
        return Decision((domain, slot), 1, "user", words, "2pm", confidence=confidence)

    leave, arrive = claim("taxi", "leave at", 0.9), claim("taxi", "arrive by", 0.6)
    others = claim("taxi", "departure", 0.5), claim("restaurant", "book time", 0.5)
    assert without_rivals([arrive, leave, *others], multiwoz_schema()) == (leave, *others)
    apart = leave, claim("taxi", "arrive by", 0.6, start=9)
    assert without_rivals(apart, multiwoz_schema()) == apart


@pytest.mark.parametrize(
    ("word", "source", "how"),
    [("same", 5, "copy"), ("huge", 5, "value"), ("same", 1, "value")],
    ids=["same, a like source", "other words", "a source of another kind"],
)
def test_the_same_is_a_copy_and_not_a_guess_at_a_closed_value(point, word, source, how):
    sizes = {"slots": {"size": PIZZERIA["domains"]["order"]["slots"]["size"]}}
    schema = {"domains": {**PIZZERIA["domains"], "drink": sizes}}
    found = decode(
        point, f"the {word} size", 0, word, gate=9.0, how="value", source=source, schema=schema
    )
    assert [(d.how, d.evidence.source) for d in found.slots] == [
        (how, ("drink", "size") if how == "copy" else None)
    ]
