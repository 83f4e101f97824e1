"""Function words and a few small grammatical classes of English."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
DETERMINERS = ARTICLES | _words("all any each every some this these those its their his her my our your")
CONJUNCTIONS = _words("and or")
NEGATIONS = _words("no not never non")
PERFECTS = _words("has have had")
AUXILIARIES = PERFECTS | _words("is are was were be been being")

GENITIVES = _words("of")
ACTOR_MARKERS = _words("by from")
RECIPIENT_MARKERS = _words("to")
# These open a circumstance (when, how, why), which is no part of the object's name.
CIRCUMSTANCES = _words(
    "after as before during until since through via using because if when while unless whether"
)
PREPOSITIONS = (
    GENITIVES
    | ACTOR_MARKERS
    | RECIPIENT_MARKERS
    | CIRCUMSTANCES
    | _words("about against at between for in into on onto over per regarding under upon with within without")
)
PARTICLES = _words("away back down in off on out over up")

# Adverbs without -ly. Most are adjectives or nouns as well, so the lexicon cannot tell.
PLAIN_ADVERBS = _words("again already also auto final just now offline online still too yet")
# They say which phase of another action is meant: `begin editing`.
PHASE_VERBS = _words("begin cease complete continue end finish keep restart resume start stop")
# Nouns as well as verbs, which as a rule open a command. Most other such words name a thing when an action
# noun follows: `Request approval` and `Schedule inspection`, but `Claim assessment` and `Order cancellation`.
COMMANDS = _words(
    "accept adjust archive attach attempt audit await block book call cancel capture challenge change "
    "charge chase check clear close collect conduct contest copy decline delay discuss dispatch do "
    "download draft draw email escalate estimate fax finish fix flag follow force forward freeze give "
    "grant handle hold import initiate input insert issue launch lock log mail make mark match monitor "
    "open pack pass pay place plan post prepare print process produce put queue raise read record redo "
    "refund refuse register reject release remove repeat request reserve retry reverse review revoke "
    "rework run save scan schedule search secure select set ship show sign skip split store submit "
    "support suspend take trace track transfer trigger update upload verify view void wait"
)
# Nouns as well as verbs, which name an act more often than a thing: `Claim review`, `Stock transfer`.
ACTS = _words("audit change check download increase release review transfer update upload")
# Commands that are often things, as they are before a noun that names only an act: `Issue resolution`.
TOPICS = _words("block call change email import issue refund release ship support transfer")
PROCEDURES = _words("arrival closure creation escalation handling implementation processing resolution")
# Verbs in the lexicon, but at the end of a label they name a field: `Delivery date`, `Claim number`.
FIELDS = _words("address date name number phase price term time type value")
# They say how a thing stands: `Parcel ready for pickup`, `Case pending review`, `Order on hold`.
STATES = _words("due ready")
WAITING = _words("awaiting pending under")
STATE_PHRASES = frozenset({("on", "hold"), ("in", "progress"), ("in", "review"), ("in", "transit")})
# Irregular verbs whose participle looks like their base.
UNCHANGING_VERBS = _words("cut put read reset set shut split")
# They take an infinitive that names the real action: `failed to send`.
CATENATIVES = _words("attempt begin continue decide fail need refuse start try")
# They make `to support team` a recipient, where `to hold request` is a purpose.
COLLECTIVES = _words("board center centre committee desk group line office service staff team unit")
PREFIXES = _words("auto co de dis mis non out over post pre re sub un under up")

# What a thing has: `date appeal` is the date of an appeal, and no kind of one.
ASPECTS = FIELDS - {"term"} | _words(
    "amount aspect code data deadline description detail id info information outcome priority quantity "
    "reason result state status"
)
# Why a thing is made or done: `necessity of advice`.
GROUNDS = _words("necessity need reason reasons")
# They end the name of a role: `Accounts Clerk`.
JOBS = _words(
    "accountant adjuster administrator advisor agent analyst approver assistant auditor buyer cashier clerk "
    "consultant controller coordinator department director dispatcher doctor employee engineer executive "
    "expert handler inspector manager nurse officer operator owner physician planner representative "
    "requester requestor reviewer secretary specialist staff supervisor team technician underwriter"
)
# Their object is a person, so in `Assign case manager` the manager does not act.
ADDRESSING = _words(
    "add alert appoint ask assign call change choose consult contact email hire inform invite notify "
    "reassign remind remove replace select"
)
# After these, `by` gives a key and no actor: `Find route by id`.
SEEKING = _words("fetch filter find get group list load query retrieve search select sort")
# They begin the life of their object, in all the languages of labels. Those that create it do so only once.
CREATING = _words("create generate place raise anlegen erstellen aanmaken créer crear creare criar")
BEGINNING = CREATING | _words(
    "enter file initiate lodge open receive record register report start submit "
    "einreichen erfassen eröffnen indienen ontvangen registreren déposer enregistrer ouvrir soumettre "
    "abrir presentar recibir registrar"
)
# They leave their object as it was, so `Get review` gives no state.
STATELESS = _words("await be do get have look make need perform see take view wait")

# A potential fraud is no fraud.
PRIVATIVES = NEGATIONS | _words(
    "alleged apparent artificial counterfeit dummy estimated expected fake false former future intended "
    "likely missed missing mock planned possible potential probable proposed prospective suspected virtual"
)

ALL = DETERMINERS | CONJUNCTIONS | NEGATIONS | AUXILIARIES | PREPOSITIONS
