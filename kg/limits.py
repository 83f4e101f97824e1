"""The bounds that keep a wrong or hostile file from exhausting memory or time."""

from kg.errors import InputError

ACTIVITIES = 5_000  # mining holds matrices of activities by activities
UNREPEATED_ACTIVITIES = 500  # in several cases, more events than this repeat some activity
UNREPEATED_LINES = 100  # of a log of text, more lines than this repeat some template
COLUMNS = 2_000
EMPTY_CELLS = 250_000_000  # they take no room in a file, and four bytes each in memory
FIELD_BYTES = 2 << 20  # escaping can make a value six times longer, and Oxigraph parses tokens up to 16 MB
NESTING = 64
MISSHAPEN = 1_000  # events and objects in OCEL JSON, each of which takes a search to find
INFLATION = 250  # gzip itself stops at about 1,000, and real logs stay well below
INFLATION_FREE_BYTES = 32 << 20


def check_columns(file: str, count: int) -> None:
    if count > COLUMNS:
        raise InputError(
            f"{file} has more than {COLUMNS:,} columns or keys, which is the limit. "
            "Export it without those that you do not need."
        )


def check_emptiness(file: str, cells: int) -> None:
    if cells > EMPTY_CELLS:
        raise InputError(
            f"{file} makes a table with more than {EMPTY_CELLS:,} empty cells, which is the limit. "
            "Remove its empty rows and rare keys, or divide it into several files."
        )


def check_inflation(file: str, packed: int, unpacked: int) -> None:
    if unpacked > max(INFLATION_FREE_BYTES, INFLATION * packed):
        raise InputError(
            f"{file} unpacks to more than {INFLATION} times its size, which is the limit for a compressed "
            "file. If you trust it, save it uncompressed and read that."
        )


def field_too_long(file: str, line: int) -> InputError:
    return too_long(f"{file}, line {line}")


def too_long(where: str) -> InputError:
    return InputError(
        f"{where}: a value is longer than the limit of {FIELD_BYTES >> 20} MB. Shorten or remove it."
    )


def nested_too_deeply(file: str, line: int) -> InputError:
    return InputError(
        f"{file}, line {line}: values are nested deeper than the limit of {NESTING} levels. "
        "Flatten or remove them."
    )
