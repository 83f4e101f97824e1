"""The closed word classes of English, French and Dutch. No content word of any domain belongs here."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FRENCH = _words("le la les l un une du des d au aux à et ou par pour sur avec sans dans")
ARTICLES = _words("a an the le la les l un une het een")
DETERMINERS = ARTICLES | _words("all any each every some this these those its their his her my our your")
CONJUNCTIONS = _words("and or et ou en")
NEGATIONS = _words("no not never non pas niet geen")
AUXILIARIES = _words("is are was were be been being has have had est sont été wordt werd zijn")

GENITIVES = _words("of de du des d van")
ACTOR_MARKERS = _words("by from par door")
RECIPIENT_MARKERS = _words("to à au aux aan naar")
# These open a circumstance (when, how, why), which is no part of the object's name.
CIRCUMSTANCES = _words(
    "after before during until since through via using because if when while unless whether "
    "après avant pendant na tijdens"
)
PREPOSITIONS = (
    GENITIVES
    | ACTOR_MARKERS
    | RECIPIENT_MARKERS
    | CIRCUMSTANCES
    | _words(
        "about against as at between for in into on onto over per regarding under upon with within without "
        "avec dans pour sans sur bij met op tegen ter uit voor zonder"
    )
)
PARTICLES = _words("away back down in off on out over up")

# Adverbs without -ly. Most are adjectives or nouns as well, so the lexicon cannot tell.
PLAIN_ADVERBS = _words("again already also auto final just now offline online still too yet")
# They say which phase of another action is meant: `begin editing`.
PHASE_VERBS = _words("begin cease complete continue end finish keep restart resume start stop")
PREFIXES = _words("auto co de dis mis non out over post pre re sub un under up")

# A potential fraud is no fraud.
PRIVATIVES = NEGATIONS | _words(
    "alleged apparent artificial counterfeit dummy estimated expected fake false former future intended "
    "likely missed missing mock planned possible potential probable proposed prospective suspected virtual"
)
# The few French adjectives that stand before their noun.
FRENCH_PRENOMINALS = _words(
    "ancien ancienne autre bon bonne dernier dernière derniere faux fausse grand grande gros mauvais "
    "mauvaise nouveau nouveaux nouvel nouvelle nouvelles petit petite premier première premiere"
)

ALL = DETERMINERS | CONJUNCTIONS | NEGATIONS | AUXILIARIES | PREPOSITIONS
