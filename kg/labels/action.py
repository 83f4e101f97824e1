"""Find a label's action. Each labelling style is a function, and the first that fits wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from kg.labels import english, foreign
from kg.labels import function_words as closed
from kg.labels.english import Form
from kg.labels.words import Word


class Style(Enum):
    """Where the object stands, seen from the action."""

    VERB_FIRST = auto()  # Send invoice; Vendor sends invoice
    VERB_LAST = auto()  # Invoice sent
    NOUN_FIRST = auto()  # Approval of invoice
    NOUN_LAST = auto()  # Invoice approval


@dataclass(frozen=True, slots=True)
class Action:
    """The index of the word that names the action, and the label's style."""

    index: int
    style: Style


def find_action(words: Sequence[Word]) -> Action | None:
    """The action among the words of a label, from which codes have been set aside."""
    if not words:
        return None
    styles = (_sentence, _participle_last, _foreign, _action_noun_last, _verb_first, _action_noun_first)
    return next(filter(None, (style(words) for style in styles)), None)


def form(word: Word) -> Form | None:
    """The word's form as an English verb, if it can be one."""
    verb = english.verb(word.key)
    return verb.form if verb else None


def _sentence(words: Sequence[Word]) -> Action | None:
    """`Vendor creates invoice`, `Article applies`, `Customer signed the contract`."""
    if _is_command(words):
        return None
    for index, word in enumerate(words[: _phrase_end(words)][1:], start=1):
        subject, following = words[index - 1].key, words[index + 1 : index + 2]
        has_object = bool(following) and following[0].key not in closed.PREPOSITIONS | closed.CONJUNCTIONS
        if form(word) is Form.PRESENT and english.is_only_verb(word.key):
            return Action(
                index, Style.VERB_FIRST if has_object or english.is_agent(subject) else Style.VERB_LAST
            )
        if not has_object or (
            form(words[-1]) in {Form.PARTICIPLE, Form.NOUN} and form(word) is not Form.PRESENT
        ):
            continue
        acts = english.is_agent(subject) or following[0].key in closed.ARTICLES
        if form(word) is Form.PRESENT and (acts or _has_plain_subject(words, index)):
            return None if form(words[-1]) is Form.PARTICIPLE else Action(index, Style.VERB_FIRST)
        if form(word) is Form.PARTICIPLE and acts and not _ends_clause(words, index):
            return Action(index, Style.VERB_FIRST)
    return None


def _has_plain_subject(words: Sequence[Word], index: int) -> bool:
    """`System checks stock`, but not `Customer details update` or `Check orders list`."""
    return (
        form(words[0]) is None and english.is_noun(words[index - 1].key) and form(words[-1]) is not Form.NOUN
    )


def _participle_last(words: Sequence[Word]) -> Action | None:
    """`Permit approved by director`, `Change was transmitted`, `Facture validée`."""
    if _is_command(words) or foreign.is_infinitive(words[0].key):
        return None
    for index, word in enumerate(words[1:], start=1):
        before = words[index - 1].key
        if before in closed.PREPOSITIONS:
            continue
        if form(word) is Form.PARTICIPLE or foreign.participle_base(word.key):
            if before in closed.AUXILIARIES or _ends_clause(words, index):
                return Action(index, Style.VERB_LAST)
        elif before in closed.AUXILIARIES and form(word) in {Form.BASE, Form.GERUND}:
            return Action(index, Style.VERB_LAST)
    return None


def _foreign(words: Sequence[Word]) -> Action | None:
    """`Realiser amenagement`, `Completeren aanvraag`, `Trombocyten tellen`."""
    stands_apart = len(words) > 1 and words[1].after_break
    if foreign.opens_with_french_verb(words) or foreign.is_dutch_infinitive(words[0].key):
        return None if stands_apart else Action(0, Style.VERB_FIRST)
    last = _phrase_end(words) - 1
    if (
        last > 0
        and foreign.is_dutch_infinitive(words[last].key)
        and not english.is_abbreviation(words[0].key)
    ):
        return None if form(words[0]) else Action(last, Style.VERB_LAST)
    return None


def _action_noun_last(words: Sequence[Word]) -> Action | None:
    """`Completeness check`, `Order processing`, `Permit for approval by director`."""
    if _is_command(words):
        return None
    end = _phrase_end(words)
    keys = [word.key for word in words[end : end + 3]]
    if keys[::2] == ["for", "by"] and form(words[end + 1]) is Form.NOUN:
        return Action(end + 1, Style.NOUN_LAST)
    while end > 1 and (words[end - 1].is_identifier or english.is_abbreviation(words[end - 1].key)):
        end -= 1
    if end < 2 or words[end - 2].key in closed.CONJUNCTIONS or words[end - 1].gap.strip() == "&":
        return None
    first, last = words[0], words[end - 1]
    if form(last) not in {Form.BASE, Form.GERUND, Form.NOUN} or last.key in closed.PARTICLES:
        return None
    if english.is_adverb(first.key) and form(words[1]) in {Form.BASE, Form.GERUND, Form.PARTICIPLE}:
        return None
    if form(first) in {Form.BASE, Form.GERUND, Form.PARTICIPLE, Form.PRESENT}:
        # Both ends could be the action. Labels mostly start with it, so the last must be a verb only.
        fits = english.is_only_verb(last.key) and first.key not in closed.PHASE_VERBS
        fits = fits or (form(first) is Form.PRESENT and english.is_noun(first.key))
    else:
        fits = not english.is_adjective(last.key)
    return Action(end - 1, Style.NOUN_LAST) if fits else None


def _verb_first(words: Sequence[Word]) -> Action | None:
    """`Send invoice`, `Manually creating orders`, `Begin editing`, `Accepted`."""
    openers = closed.AUXILIARIES | closed.NEGATIONS | closed.PREFIXES
    index = next(
        (at for at, word in enumerate(words) if not (english.is_adverb(word.key) or word.key in openers)), 0
    )
    first, rest = words[index], words[index + 1 :]
    if foreign.participle_base(first.key) and not rest:
        return Action(index, Style.VERB_FIRST)
    if form(first) in {None, Form.NOUN}:
        return None
    if rest and first.key in closed.PHASE_VERBS and form(rest[0]) is Form.GERUND:
        return Action(index + 1, Style.VERB_FIRST)
    if english.is_noun(first.key) and first.key not in closed.PHASE_VERBS:
        if form(first) in {Form.PRESENT, Form.PARTICIPLE} and not (rest and rest[0].key in closed.ARTICLES):
            return None  # Grounds for refusal
        if len(rest) == 1 and english.is_adjective(rest[0].key):
            return None  # Mail valid
    is_nominal = form(first) is Form.GERUND or (bool(rest) and rest[0].key in closed.GENITIVES)
    return Action(index, Style.NOUN_FIRST if is_nominal else Style.VERB_FIRST)


def _action_noun_first(words: Sequence[Word]) -> Action | None:
    """`Confirmation of receipt`, `Payment`."""
    is_compound = len(words) > 1 and english.is_noun(words[1].key) and not words[1].after_break
    return Action(0, Style.NOUN_FIRST) if form(words[0]) is Form.NOUN and not is_compound else None


def _is_command(words: Sequence[Word]) -> bool:
    """Whether the first word must be the action, whatever follows."""
    if form(words[0]) is not Form.BASE or words[0].key in closed.PREFIXES:
        return False
    if len(words) == 2 and form(words[1]) is Form.PARTICIPLE:
        return False  # the lexicon lacks many nouns made from verbs: Rework finished
    return english.is_only_verb(words[0].key) or (
        len(words) > 1 and words[1].key in closed.DETERMINERS - {"a"}
    )


def _phrase_end(words: Sequence[Word]) -> int:
    """The index of the first preposition, or else the number of words."""
    return next((at for at, word in enumerate(words) if word.key in closed.PREPOSITIONS), len(words))


def _ends_clause(words: Sequence[Word], index: int) -> bool:
    """Whether no noun follows, of which the participle at `index` would be an attribute."""
    if index + 1 == len(words):
        return True
    following = words[index + 1]
    return (
        following.after_break
        or (following.is_identifier and following.key != "a")
        or following.key in closed.PREPOSITIONS | closed.PARTICLES | closed.CONJUNCTIONS
        or english.is_adverb(following.key)
    )
