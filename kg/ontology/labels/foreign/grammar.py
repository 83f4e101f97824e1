"""Give each word of a label its role, in any of the languages that `Language` describes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from kg.ontology.labels.english import Form
from kg.ontology.labels.foreign.languages import Language, Role
from kg.ontology.labels.foreign.morphology import Lexeme, read
from kg.ontology.labels.parts import LabelParts
from kg.ontology.labels.words import Word, without_asides

PREPOSITIONS = frozenset({Role.OF, Role.BY, Role.OF_OR_BY, Role.TO, Role.WHEN, Role.PREPOSITION})
_GENITIVES = frozenset({Role.OF, Role.OF_OR_BY})
_VERB_MODIFIERS = frozenset({Role.NOT, Role.AUXILIARY, Role.ADVERB})


@dataclass(frozen=True, slots=True)
class TaggedWord:
    """A word read in one language. It has a role if it is a function word."""

    word: Word
    role: Role | None
    lexeme: Lexeme

    @property
    def form(self) -> Form | None:
        """Its form as a verb, if it can be one."""
        return (
            self.lexeme.verb.form
            if self.lexeme.verb and not self.role and not self.word.is_identifier
            else None
        )


def tokens_of(words: Sequence[Word], language: Language) -> list[TaggedWord]:
    """A lone letter at either end is a code, as in `Vitamine D`, unless it is elided: `l'offre`."""

    def role(index: int, word: Word) -> Role | None:
        is_last = index + 1 == len(words)
        is_elided = not is_last and words[index + 1].gap in {"'", "\u2019"}
        is_code = len(word.key) == 1 and not is_elided and (is_last or not index)
        return None if is_code else language.roles.get(word.key)

    return [TaggedWord(word, role(index, word), read(word.key, language)) for index, word in enumerate(words)]


def assign_roles(words: Sequence[Word], language: Language) -> LabelParts:
    """The roles of a label's words. Without an action, all but its codes are its object."""
    tokens = tokens_of(without_asides(words), language)
    code = list(takewhile(lambda token: token.word.is_identifier and not token.role, tokens))
    roles, tokens = LabelParts(code=[token.word for token in code]), tokens[len(code) :]
    index = _find_action(tokens, language)
    thing = tokens if index is None else _around_action(roles, tokens, index, language)
    while thing and thing[-1].word.is_serial:
        roles.code.insert(len(code), thing.pop().word)
    roles.object = [token.word for token in thing]
    return roles


def _find_action(tokens: Sequence[TaggedWord], language: Language) -> int | None:
    first = next((at for at, token in enumerate(tokens) if token.role not in _VERB_MODIFIERS), None)
    if first is None:
        return None
    styles = (_infinitive, _participle, _finite_verb, _action_noun)
    return next((index for style in styles if (index := style(tokens, first, language)) is not None), None)


def _infinitive(tokens: Sequence[TaggedWord], first: int, language: Language) -> int | None:
    """`Valider la demande`, `Rechnung prüfen`, `Completeren aanvraag`, `Darm - katheteriseren stoma`."""
    places = [
        at
        for at, token in enumerate(tokens)
        if token.form is Form.BASE
        and (
            at == first
            or token.word.after_break
            or (not language.head_first and _is_predicate(tokens, at) and not _is_qualified_noun(tokens, at))
        )
    ]
    # Many are nouns too. Then a word that is only a verb wins, or a participle: `Schaden gemeldet`.
    if sure := [at for at in places if not tokens[at].lexeme.is_noun]:
        is_late = sure[0] == first and _participle(tokens, first, language) is not None
        return None if is_late and not language.head_first else _last_clause(tokens, sure)
    if not places or _participle(tokens, first, language) == first + 1:
        return None
    stands_alone = _ends_clause(tokens, first) and places == [first] and not language.head_first
    return None if stands_alone else _last_clause(tokens, places)


def _last_clause(tokens: Sequence[TaggedWord], places: Sequence[int]) -> int:
    """The verb that comes second in `Schaden melden`, and first in `Prüfen und freigeben`."""
    return places[1] if len(places) > 1 and not _ends_clause(tokens, places[0]) else places[0]


def _is_qualified_noun(tokens: Sequence[TaggedWord], index: int) -> bool:
    """Whether only adjectives or abbreviations come before: `Offene Posten`, `CT bekken`, `perif.vaten`."""
    before = tokens[:index]
    is_abbreviated = tokens[index].word.gap == "." or all(len(token.word.key) <= 3 for token in before)
    return (is_abbreviated and tokens[index].lexeme.is_noun) or all(
        token.lexeme.is_adjective for token in before
    )


def _participle(tokens: Sequence[TaggedWord], first: int, language: Language) -> int | None:
    """`Facture validée par le chef`, `Antrag abgelehnt`, `Goedgekeurd`, `Recibida solicitud`."""
    for at in range(first + 1, len(tokens)):
        token, before = tokens[at], tokens[at - 1]
        if token.form is not Form.PARTICIPLE or before.word.key in language.prenominals:
            continue
        if before.role is Role.AUXILIARY or _is_predicate(tokens, at):
            disagrees = language.is_feminine(tokens[first].word.key) and not _is_feminine(token)
            if not (disagrees and token.lexeme.is_noun):  # `Anulación pedido` cancels an order
                return at
    if tokens[first].form is not Form.PARTICIPLE:
        return None
    token, following = tokens[first], tokens[first + 1 : first + 2]
    if not following or following[0].role is Role.BY or _complement(tokens, first, language):
        return first
    if token.lexeme.is_noun:  # `Saisie de la commande` is an act, and `Pedido de compra` a thing
        return first if following[0].role is Role.OF and _is_feminine(token) else None
    return first if language.head_first or following[0].role else None


def _is_feminine(participle: TaggedWord) -> bool:
    return participle.word.key.removesuffix("s").endswith(("a", "e"))


def _finite_verb(tokens: Sequence[TaggedWord], first: int, language: Language) -> int | None:
    """`Prüfe Rechnung`, `Klant stuurt offerte`, `Le client signe le contrat`."""
    for at in range(first, len(tokens) - 1):
        token, following = tokens[at], tokens[at + 1]
        if token.role in PREPOSITIONS or following.word.after_break:
            break
        has_subject = at > first and tokens[at - 1].role in {None, Role.NOT}
        if has_subject and token.form and following.role is Role.ARTICLE:
            return at
        if token.lexeme.is_noun or len(token.word.key) <= 3 or _ends_clause(tokens, at):
            continue
        if token.form is Form.PRESENT and (at == first or (has_subject and language.head_first)):
            return at
        # The third person ends in -t, and so may look like a participle: Kunde bezahlt Rechnung.
        if has_subject and not language.head_first and token.form and token.word.key.endswith("t"):
            return at
    return None


def _action_noun(tokens: Sequence[TaggedWord], first: int, language: Language) -> int | None:
    """`Validation de la commande`, `Beoordeling aanvraag`. With an adjective it is a thing."""
    if tokens[first].form is not Form.NOUN:
        return None
    if first + 1 == len(tokens) or (tokens[first + 1].word.is_serial and not tokens[first + 1].role):
        return first
    following = tokens[first + 1]
    is_qualified = language.head_first and following.lexeme.is_adjective and not following.role
    is_object = following.role in {None, Role.BY, *_GENITIVES} and not is_qualified
    return first if is_object and not following.word.after_break else None


def _is_predicate(tokens: Sequence[TaggedWord], index: int) -> bool:
    """Whether the word stands where it could tell what is done to the words before it."""
    return tokens[index - 1].role not in {Role.ARTICLE, *PREPOSITIONS} and _ends_clause(tokens, index)


def _ends_clause(tokens: Sequence[TaggedWord], index: int) -> bool:
    """Whether no noun phrase follows the word at `index`."""
    if index + 1 == len(tokens):
        return True
    following = tokens[index + 1]
    if following.role:
        return following.role not in {Role.ARTICLE, Role.OF}
    return following.word.after_break or following.word.is_identifier or bool(following.word.conjunction)


def _around_action(
    roles: LabelParts, tokens: list[TaggedWord], index: int, language: Language
) -> list[TaggedWord]:
    """Fill in the action and the parties, and return the object."""
    verb = tokens[index]
    start, end = index, index + 1 + _complement(tokens, index, language)
    while start and tokens[start - 1].role in _VERB_MODIFIERS:
        start -= 1
    while end < len(tokens) and (length := _fellow_verb(verb, tokens[end : end + 2])):
        end += length
    before, after = tokens[:start], tokens[end:]
    action = [token for token in tokens[start:index] if token.role is Role.NOT] + tokens[index:end]
    if verb.form is Form.PRESENT and after and after[-1].word.key in language.prefixes:
        action.append(after.pop())  # Lege Auftrag an
    roles.action = [token.word for token in action]

    is_passive = verb.form is Form.PARTICIPLE
    has_object = not _ends_clause(tokens, end - 1) and bool(after)
    if has_object and before and verb.form is not Form.BASE and after[0].role is not Role.OF:
        roles.actor, before = [token.word for token in _trimmed(before)], []
    earlier = _trimmed(_take_parties(roles, before, passive=is_passive))
    later = _trimmed(_take_parties(roles, after, passive=is_passive))
    if has_object and verb.form is Form.BASE:  # what came before is a topic: Huid - verwijderen cyste
        repeated = {token.word.key for token in later}
        return [token for token in earlier if token.word.key not in repeated] + later
    return earlier or later


def _complement(tokens: Sequence[TaggedWord], index: int, language: Language) -> int:
    """How many of the next words complete the verb: two in `Mettre à jour`."""
    phrase = " ".join(token.word.key for token in tokens[index + 1 : index + 3])
    return 2 if phrase in language.complements else 0


def _fellow_verb(verb: TaggedWord, tokens: Sequence[TaggedWord]) -> int:
    """How many of the next two words add a verb to this one: `und freigeben`, `/ freigeben`."""
    if tokens[0].word.conjunction and tokens[0].form is verb.form:
        return 1
    return 2 if tokens[0].role is Role.AND and tokens[-1].form is verb.form else 0


def _take_parties(roles: LabelParts, tokens: Sequence[TaggedWord], *, passive: bool) -> list[TaggedWord]:
    """Move `by ...` and `to ...` into their roles, drop circumstances, and return the words before."""
    head: list[TaggedWord] = []
    party: list[Word] | None = None
    for token in tokens:
        if token.role is Role.BY or (passive and token.role is Role.OF_OR_BY):
            party = [] if roles.actor else roles.actor
        elif token.role is Role.TO:
            party = [] if roles.recipient else roles.recipient
        elif token.role is Role.WHEN or (party and token.role is Role.PREPOSITION):
            party = []
        elif party is None:
            head.append(token)
        elif party or not token.role:
            party.append(token.word)
    return head


def _trimmed(tokens: Sequence[TaggedWord]) -> list[TaggedWord]:
    """The words less the function words at both ends."""
    kept = list(dropwhile(lambda token: token.role, tokens))
    while kept and kept[-1].role:
        kept.pop()
    return kept
