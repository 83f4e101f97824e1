"""Whether the SPARQL tokeniser stays linear on the texts that tempt a regular expression to scan twice.

    python -m benchmarks.tokens

Four times the text should take about four times as long, not sixteen.
"""

import time

from kg.sparql.tokens import tokens

PIECES = ['"\\', "'''\\", "\\'''\n", "<a", "a.", "a-", "é", "1", ":.", "@a-", "\\"]
REPEATS = 30_000


def seconds(text):
    start = time.process_time()
    tokens(text)
    return time.process_time() - start


if __name__ == "__main__":
    print(f"{'piece':12}{'CPU s':>8}{'at 4x':>8}")
    for piece in PIECES:
        print(f"{piece!r:12}{seconds(piece * REPEATS):8.3f}{seconds(piece * 4 * REPEATS):8.3f}")
