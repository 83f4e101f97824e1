import datetime

import pyarrow as pa
import pyarrow.parquet as pq

from tests.ingest.plain import load, values


def test_int96_times_keep_far_years_and_nanoseconds(tmp_path):
    far = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), datetime.datetime(1, 1, 1)]
    columns = {
        "case": ["1", "2"],
        "activity": ["A", "B"],
        "timestamp": pa.array([1_700_000_000_000_000_001] * 2, pa.timestamp("ns")),
        "due": far,
        "valid": [{"until": [time]} for time in far],
    }
    pq.write_table(pa.table(columns), tmp_path / "log.parquet", use_deprecated_int96_timestamps=True)
    log, _ = load(tmp_path / "log.parquet")
    times = ["9999-12-31T23:59:59.999999", "0001-01-01T00:00:00"]
    assert values(log.event_attributes) == {
        "due": ("dateTime", times),
        "valid.until": ("dateTime", [[time] for time in times]),
    }
    assert log.time[0].value == 1_700_000_000_000_000_001
