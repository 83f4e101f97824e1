"""Colours. An amount is the darkness of one hue."""

import functools

INK = "#1b2733"
MUTED = "#566472"
FAINT = "#9aa6b2"
WHITE = "#ffffff"
BLUE = "#14508c"
RUST = "#a8400a"

# From the palettes for colour-blind readers of Okabe and Ito and of Paul Tol, the most distinct first.
CATEGORIES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288"),
    *("#f0e442", "#d55e00", "#56b4e9", "#882255", "#999933"),
)


def blend(start: str, end: str, share: float) -> str:
    """
    >>> blend("#000000", "#ff8000", 0.5)
    '#804000'
    """
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def tint(colour: str, strength: float) -> str:
    return blend(WHITE, colour, strength)


def shade(colour: str, share: float) -> str:
    """A fill that skips the middle tones, on which neither dark nor white text reads well."""
    return tint(colour, 0.06 + 0.6 * share if share < 0.66 else 0.55 + 0.45 * share)


@functools.cache
def ink_on(fill: str) -> str:
    """Whichever of dark and white text has more contrast on the fill."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(fill[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 else WHITE
