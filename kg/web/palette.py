"""Colours. An amount is the darkness of one hue, and a cluster's colour always comes with its number."""

import functools

INK = "#1b2733"
MUTED = "#566472"
FAINT = "#9aa6b2"
RULE = "#dde3e9"
WHITE = "#ffffff"
BLUE = "#14508c"
RUST = "#a8400a"

# From the palettes for colour-blind readers of Okabe and Ito and of Paul Tol, the most distinct first.
CLUSTERS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288"),
    *("#f0e442", "#d55e00", "#56b4e9", "#882255", "#999933"),
)


def of_cluster(number: int) -> str:
    return CLUSTERS[number - 1] if number <= len(CLUSTERS) else FAINT


def blend(start: str, end: str, share: float) -> str:
    """
    >>> blend("#000000", "#ff8000", 0.5)
    '#804000'
    """
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def tint(colour: str, strength: float) -> str:
    return blend(WHITE, colour, strength)


def wash(cluster: int) -> str:
    """A cluster's colour, light enough for dark text."""
    return tint(of_cluster(cluster), 0.4)


def outline(cluster: int) -> str:
    """A cluster's colour, dark enough for a line on white."""
    return blend(of_cluster(cluster), INK, 0.2)


@functools.cache
def ink_on(fill: str) -> str:
    """Whichever of dark and white text has more contrast on the fill."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(fill[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 else WHITE
