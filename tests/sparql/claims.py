"""For the tests of queries: a log small enough to work out each answer, and an address to keep them from."""

import contextlib
import socketserver
import threading

import kg

LOG = """\
case,activity,timestamp,resource,lifecycle
1,Open claim,2024-03-01T09:00:00Z,Ann,complete
1,Check claim,2024-03-01T09:10:00Z,Ann,start
1,Check claim,2024-03-01T09:30:00Z,Ann,complete
1,Approve payment,2024-03-01T10:00:00Z,Bob,complete
1,Send letter,2024-03-01T12:00:00Z,Cy,complete
2,Open claim,2024-03-02T09:00:00Z,Ann,complete
2,Check claim,2024-03-02T09:20:00Z,Bob,complete
2,Send reminder letter,2024-03-02T09:30:00Z,Cy,complete
2,Check claim,2024-03-02T10:30:00Z,Bob,complete
2,Approve payment,2024-03-02T10:40:00Z,Bob,complete
2,Send letter,2024-03-02T14:00:00Z,Cy,complete
3,Open claim,2024-03-03T09:00:00Z,Ann,complete
3,Check claim,2024-03-03T09:30:00Z,Ann,complete
3,Approve payment,2024-03-03T09:50:00Z,Bob,complete
3,Send letter,2024-03-03T10:00:00Z,,complete
"4 ""b"" \\u0041",Open claim,2024-03-04T09:00:00Z,Ann,complete
"4 ""b"" \\u0041",Open claim,2024-03-04T09:01:00Z,Ann,complete
5,Archive,2024-03-05T09:00:00Z,Cy,complete
"""

RULES = """\
[] <https://w3id.org/log2kg#writtenRule> "Every case has 'Send letter'",
    "'Approve payment' is never done by the same person as 'Check claim'" .
"""

AWKWARD_CASE = '4 "b" \\u0041'

VALUES = {
    "case": "1",
    "class": "event concerning letter",
    "concept": "Approve payment",
    "first": "Check claim",
    "object": "Ann",
    "rule": "always-e7661e9f5b",
    "second": "Approve payment",
    "time": "2024-03-31",
}


def with_values(query):
    return query.bound({name: VALUES[name] for name in query.parameters})


def build(directory):
    """Its build folder, made in this directory."""
    (directory / "claims.csv").write_text(LOG)
    (directory / "rules.ttl").write_text(RULES)
    options = {"popularity": 1, "clusters": 2, "model": "dependency", "curation": directory / "rules.ttl"}
    kg.build(directory / "claims.csv", directory / "out", object="Clerk=resource", **options)
    return directory / "out"


@contextlib.contextmanager
def listener():
    """A loopback URL, and the list of those who have connected to it."""
    callers = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda _, caller, __: callers.append(caller)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/", callers
        finally:
            server.shutdown()
