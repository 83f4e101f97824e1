"""Headers in the styles of common loggers, and the times in them. All lines are synthetic."""

import datetime
import os

import pytest

from tests.ingest.messages.lines import START, listed, shop, syslog
from tests.ingest.plain import clock, load, refusal, traces

# A header for `strftime`, and its fields on the first line.
HEADERS = {
    "%F %T,250 INFO  [main] shop.Orders - ": {"level": "INFO", "thread": "main", "logger": "shop.Orders"},
    "%F %T.250  WARN 77 --- [io-8080-exec-1] c.s.Orders   : ": {"number": "77", "thread": "io-8080-exec-1"},
    "%F %T,250 - orders - INFO - ": {"logger": "orders", "level": "INFO"},
    "%F %T,250 - INFO  [Peer[id=1]/0:0:0:1:Elect@77] - ": {"thread": "Peer[id=1]/0:0:0:1:Elect@77"},
    "%F %T, Info                  SHOP    ": {"level": "Info", "logger": "SHOP"},
    "%F %T UTC [412] LOG:  ": {"pid": "412", "level": "LOG"},
    "%FT%T+01:00 web1 shop[412]: ": {"host": "web1", "program": "shop", "pid": "412"},
    "%b %e %T web1 Shop Helper[412]: ": {"host": "web1", "program": "Shop Helper", "pid": "412"},
    "<14>%b %e %T web1 shop: ": {"host": "web1", "program": "shop"},
    "%m-%d %T.250  1702  2395 D Orders: ": {"level": "D", "program": "Orders", "number 2": "2395"},
    "I%m%d %T.250000 412 orders.go:12] ": {"number": "412", "logger": "orders.go:12"},
    "[%a %b %d %T %Y] [core:error] ": {"level": "error"},
    "[INFO] [%d/%m/%Y %T] ": {"level": "INFO"},
    "%d-%b-%Y %T.250 SEVERE [main] shop.Orders.run ": {"level": "SEVERE", "logger": "shop.Orders.run"},
    "%b %d, %Y %I:%M:%S %p shop.Orders run\nINFO: ": {"level": "INFO", "logger": "shop.Orders#run"},
    "%Y%m%d-%-H:%-M:%-S:25|Orders|3000|": {"field": "Orders", "number": "3000"},
    "%y%m%d %H%M%S 148 INFO shop.Orders$Inner: ": {"number": "148", "level": "INFO"},
    "api.log.1.2024-01-01_00:00:00 %F %T.250 77 INFO shop.api [-] ": {"logger": "shop.api"},
    "9 node-4 shop %s 1 ": {"field 2": "node-4", "number": "1"},
    "time=%FT%TZ level=info msg=": {"level": "info"},
}


@pytest.mark.parametrize("form", HEADERS)
def test_the_header_is_found(write, form):
    def header(time, message):
        return (
            time.strftime(form.replace("%s", str(int(time.replace(tzinfo=datetime.UTC).timestamp()))))
            + message
        )

    rows = listed(write(shop(header=header), "app.log"), year=2024)
    assert {row["activity"] for row in rows} == {"Order received", "Charged", "Order shipped"}
    assert rows[0].items() >= HEADERS[form].items()
    assert rows[0]["timestamp"].startswith(START.isoformat())


@pytest.mark.parametrize(
    "form", ["[{}] order={{id}}", "shop.steps.{} - done for order {{id}}", "{}: order {{id}}"]
)
def test_a_field_that_alone_tells_the_step_is_no_part_of_the_header(write, form):
    steps = ["TakeOrder", "CheckStock", "PackGoods", "SendGoods", "SendBill", "TakePayment"]
    text = shop([form.format(step) for step in steps], header=lambda time, message: f"{time} INFO {message}")
    assert traces(load(write(text, "app.log"))[0])["100"] == steps


def test_a_context_in_brackets_gives_attributes(write):
    text = shop(
        ["[order={id} user={who}] a.B - Packed", "[order={id} user={who}] a.C - Sent"],
        header=lambda time, message: f"{time} INFO {message}",
    )
    assert (
        listed(write(text, "app.log"))[0].items()
        >= {"order": "100", "logger": "a.B", "activity": "Packed"}.items()
    )


def test_times_of_day_alone_leave_the_order_of_the_lines(write):
    log, _ = load(write(shop(header=lambda time, message: f"{time:%T} INFO {message}"), "app.log"))
    assert (log.time, traces(log)["100"]) == (None, ["Order received", "Charged", "Order shipped"])


def saved_on(path, *day):
    os.utime(path, (datetime.datetime(*day).timestamp(),) * 2)
    return path


@pytest.mark.parametrize("days", [1, 20])
@pytest.mark.parametrize(
    "order", [list, lambda lines: sorted(lines, key=lambda line: line.split("rder ")[1][:3])]
)
def test_times_without_a_year_run_on_across_new_year(write, days, order):
    times = {"start": datetime.datetime(2023, 12, 20), "pace": datetime.timedelta(days)}
    expected, _ = load(write(shop(header=lambda time, message: f"{time} {message}", **times), "dated.log"))
    path = write("".join(order(shop(header=syslog, **times).splitlines(keepends=True))), "syslog")
    last = times["start"] + 30 * times["pace"]
    log, account = load(saved_on(path, last.year, last.month, last.day))
    assert clock(log.time) == clock(expected.time)
    assert any("begins in 2023; if not, pass --year" in note for note in account.notes)
    assert clock(load(path, year=1999)[0].time)[0] == "1999-12-20T00:00:00"


def test_the_year_turns_between_rotated_files_too(write, tmp_path):
    write(
        "Dec 31 23:59:59 web1 shop: Order 1 placed\nDec 31 23:59:59 web1 shop: Order 2 placed\n",
        "logs/syslog.1",
    )
    write("Jan  1 00:00:01 web1 shop: Order 1 paid\n", "logs/syslog")
    log, _ = load(tmp_path / "logs" / "*", year=2023, case="order")
    assert clock(log.time)[:2] == ["2023-12-31T23:59:59", "2024-01-01T00:00:01"]


def test_a_leap_day_is_put_in_a_leap_year(write):
    path = write(shop(header=syslog, start=datetime.datetime(2024, 2, 29)), "syslog")
    assert clock(load(saved_on(path, 2026, 6, 1))[0].time)[0] == "2024-02-29T00:00:00"


def test_a_pattern_overrides_the_guess(write):
    path = write(shop(header=lambda time, message: f"{time:%d.%m.%Y %T}#ann#{message}"), "app.log")
    log, account = load(path, pattern=r"(?P<time>[^#]+)#(?<user>(a|b)\w+)#")
    assert traces(log)["100"] == ["Order received", "Charged", "Order shipped"]
    assert (clock(log.time)[0], account.columns["originator"]) == (START.isoformat(), "user")
    log, account = load(path, pattern=r".*#Order (?P<case>\d+) (?P<activity>\w+)")
    assert (traces(log)["100"], account.left_out) == (
        ["received", "shipped"],
        {"lines that continue the one above": 12},
    )


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(?P<a>", "cannot be used"),
        (r"(?=\d)(?P<a>.)", "look-around"),
        (r"\d+", "needs groups"),
        ("(?P<a>z)", "matches none"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(write, pattern, cause):
    assert cause in refusal(write(shop(), "app.log"), pattern=pattern)
