"""Objects need the whole log, so on a cluster they are refused or stay plain values."""

import pytest

from kg.errors import InputError
from tests.execution.test_read import on_cluster
from tests.ingest.linked import loans, orders, spelt


@pytest.mark.parametrize("options", [{"object": "Item=items"}, {"case": "none"}, {}])
def test_a_log_of_objects_is_refused_with_the_reason(client, write, options):
    with pytest.raises(InputError, match="cannot be built in partitions"):
        on_cluster(client, write(spelt(orders()).to_csv(index=False)), 2, **options)


def test_ids_that_would_be_found_get_a_note(client, write):
    for source in (write(loans().to_csv(index=False)), loans()):
        *_, account = on_cluster(client, source, 2)
        assert [note[:43] for note in account.notes] == ["The values of 'OfferID' seem to be objects,"]
        assert not on_cluster(client, source, 2, object="none")[-1].notes
