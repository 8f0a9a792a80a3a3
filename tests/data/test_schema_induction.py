import pytest

from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.schema_induction import Ontology, choose_schema


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (["2026-03-03", "4 March", "tomorrow"], "date"),
        (["Monday", "Friday"], "closed"),
        (["$12", "12.50", "30 EUR"], "amount"),
        (["AB-1234", "jo@example.org", "02139"], "text"),
        (["3", "120"], "count"),
        ([["ham"], ["ham", "olives"], "dontcare"], "list"),
        (["April", "Dr Lee", "Route 66 Diner"], "name"),
    ],
)
def test_a_kind_is_recognised_from_its_labels(labels, kind):
    dialogues = [Conversation("", (Turn("", "", {("d", "s"): label}),)) for label in labels]
    schema = choose_schema(dialogues, Ontology(), multiwoz_schema())
    assert schema.slots["d", "s"].kind == kind
    assert choose_schema(dialogues, Ontology(), schema) is schema
