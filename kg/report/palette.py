"""Colours. An amount is the darkness of one hue, and a cluster's colour always comes with its number."""

INK = "#1b2733"
MUTED = "#566472"
FAINT = "#9aa6b2"
RULE = "#dde3e9"
WHITE = "#ffffff"
BLUE = "#14508c"
RUST = "#a8400a"

# Okabe and Ito's colours for colour-blind readers, then three of Paul Tol's.
CLUSTERS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933"),
)


def of_cluster(number: int | None) -> str:
    return CLUSTERS[number - 1] if number and number <= len(CLUSTERS) else FAINT


def blend(start: str, end: str, share: float) -> str:
    """
    >>> blend("#000000", "#ff8000", 0.5)
    '#804000'
    """
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def tint(colour: str, strength: float) -> str:
    return blend(WHITE, colour, strength)


def ink_on(fill: str) -> str:
    """Whichever of dark and white text has more contrast on the fill."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(fill[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 else WHITE
