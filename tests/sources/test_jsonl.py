import pytest

from tests.ingest.plain import clock, load, refusal, traces, values


def test_nested_keys_lists_and_every_digit_are_kept(write):
    path = write(
        '{"ctx": {"id": 7}, "event": "A", "n": 12.50, "big": 123456789012345678901234567890, "zip": "10"}\n'
        '\n{"ctx": {"id": "7"}, "event": "B", "n": 1e-7, "tags": [{"k": true}, {"k": false}], "zip": null}',
        "app.jsonl",
    )
    log, account = load(path, case="ctx.id")
    assert traces(log) == {"7": ["A", "B"]}
    assert values(log.event_attributes) == {
        "big": ("double", ["123456789012345678901234567890", None]),
        "n": ("decimal", ["12.50", "0.0000001"]),
        "tags.k": ("boolean", [None, ["true", "false"]]),
        "zip": ("integer", ["10", None]),
    }
    assert account.left_out == {"empty rows": 1}


@pytest.mark.parametrize(
    "number", ["1709542800.25", "1709542800250", "1709542800250000", "1709542800250000000", "1.70954280025E9"]
)
def test_epoch_times_are_read_in_the_unit_that_their_size_shows(write, number):
    log, _ = load(write(f'{{"case": 1, "event": "A", "ts": {number}}}', "app.log"))
    assert clock(log.time) == ["2024-03-04T09:00:00.250000+00:00"]


@pytest.mark.parametrize(
    "line",
    ['{"case": 1, "event": "B"', "[1]", "3", "{},{}", r'{"case": 1, "event": "\ud800"}', "[" * 100_000],
)
def test_a_line_that_is_not_one_sound_object_is_a_bad_row(write, line):
    sound = r'{"case": 1, "event": "\ud83d\ude00"}' if "ud800" in line else '{"case": 1, "event": "😀"}'
    log, account = load(write(f"{sound}\n{line}\n{sound}\n", "app.jsonl"), skip_bad_rows=True)
    assert traces(log) == {"1": ["😀", "😀"]}
    assert [(bad["line"], bad["row"]) for bad in account.bad_rows.to_pylist()] == [(2, line)]


def test_a_json_array_is_refused_with_the_way_to_convert_it(write):
    assert "jq" in refusal(write('[{"case": 1, "event": "A"}]', "log.json"))


def test_a_banner_above_json_lines_is_a_bad_row(write):
    assert "line 1: it is not JSON" in refusal(write('Starting...\n{"case": 1, "event": "A"}\n', "app.log"))


def test_a_whole_number_is_one_id_however_it_is_spelt(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(
        '{"case": 1, "activity": "A", "user": 11}\n{"case": 1.0, "activity": "B", "user": 11.0}\n'
    )
    log, _ = load(path)
    assert (log.case_ids.to_pylist(), log.originator.names.to_pylist()) == (["1"], ["11"])


def test_a_repeated_key_keeps_each_of_its_values(write):
    line = '{"case":1,"event":"A","case":1,"item":"x","to":{"n":1},"item":"y","to":{"n":2,"n":3}}'
    log, account = load(write(line, "app.jsonl"))
    assert traces(log) == {"1": ["A"]}
    assert values(log.event_attributes) == {
        "item": ("string", [["x", "y"]]),
        "to.n": ("integer", [["1", "2", "3"]]),
    }
    assert [note.split("'")[1] for note in account.notes if "repeat" in note] == ["n", "item", "to"]


def test_a_repeated_key_is_held_to_the_limit_on_nesting(write):
    deep = '{"a":' * 600 + "1" + "}" * 600
    assert "nested deeper" in refusal(write(f'{{"k": {deep}, "k": {deep}}}', "app.jsonl"))


@pytest.mark.parametrize("pair", ['"k" : "x"', '"k"\t:"x"', r'"\u006b":"x"'])
def test_a_repeated_key_is_seen_however_it_is_spaced_and_beside_bad_rows(write, pair):
    text = f'{{"case":1,"event":"A",{pair},"k":"y"}}\n{{"broken\n{{"case":1,"event":"B"}}'
    log, _ = load(write(text, "app.jsonl"), skip_bad_rows=True)
    assert values(log.event_attributes) == {"k": ("string", [["x", "y"], None])}


def test_half_a_surrogate_pair_under_a_repeated_key_makes_a_bad_row(write):
    assert "surrogate" in refusal(write(r'{"case":1,"event":"A","k":"\ud800","k":"y"}', "app.jsonl"))


def test_two_activities_in_one_object_make_a_bad_row(write):
    assert "several values" in refusal(write('{"case": 1, "event": "A", "event": "B"}', "app.jsonl"))
