"""Function words and a few small grammatical classes of English, French and Dutch."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FRENCH = _words("le la les l un une du des d au aux à et ou sur avec sans dans")
ARTICLES = _words("a an the le la les l un une het een")
DETERMINERS = ARTICLES | _words("all any each every some this these those its their his her my our your")
CONJUNCTIONS = _words("and or et ou en")
NEGATIONS = _words("no not never non pas niet geen")
AUXILIARIES = _words("is are was were be been being has have had est sont été wordt werd zijn")

GENITIVES = _words("of de du des d")
ACTOR_MARKERS = _words("by from")
RECIPIENT_MARKERS = _words("to à au aux aan naar")
# These open a circumstance (when, how, why), which is no part of the object's name.
CIRCUMSTANCES = _words(
    "after as before during until since through via using because if when while unless whether "
    "après avant pendant na tijdens"
)
PREPOSITIONS = (
    GENITIVES
    | ACTOR_MARKERS
    | RECIPIENT_MARKERS
    | CIRCUMSTANCES
    | _words(
        "about against at between for in into on onto over per regarding under upon with within without "
        "avec dans sans sur bij op tegen ter uit voor zonder"
    )
)
# In English these are content words (`Open door`), so they are glossed in foreign labels only.
HOMOGRAPHS = {"door": "by", "par": "by", "van": "of", "met": "with", "pour": "for"}
PARTICLES = _words("away back down in off on out over up")

# Adverbs without -ly. Most are adjectives or nouns as well, so the lexicon cannot tell.
PLAIN_ADVERBS = _words("again already also auto final just now offline online still too yet")
# They say which phase of another action is meant: `begin editing`.
PHASE_VERBS = _words("begin cease complete continue end finish keep restart resume start stop")
# Irregular verbs whose participle looks like their base.
UNCHANGING_VERBS = _words("cut put read reset set shut split")
# They take an infinitive that names the real action: `failed to send`.
CATENATIVES = _words("attempt begin continue decide fail need refuse start try")
# They make `to support team` a recipient, where `to hold request` is a purpose.
COLLECTIVES = _words("board center centre committee desk group line office service staff team unit")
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
