"""A text log is read on a cluster as it is in one process."""

import datetime
import gzip

from tests.execution.test_read import assert_same_outcome
from tests.ingest.messages.lines import STEPS, shop, syslog


def test_rotated_files_without_years_are_read_alike(client, write, tmp_path):
    steps = [*STEPS, "Sent {id}\n  at a.B", "Cache cleared"]
    text = shop(steps, cases=range(100, 140), header=syslog, start=datetime.datetime(2023, 12, 31, 23))
    cut = text.index("Jan  1")
    write(gzip.compress(text[:cut].encode()), "logs/syslog.1.gz")
    write(text[cut:], "logs/syslog")
    assert assert_same_outcome(client, tmp_path / "logs" / "*", 3).rows == 240
