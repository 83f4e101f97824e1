"""Find a label's action. Each labelling style is a function, and the first that fits wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from kg.ontology.labels import english
from kg.ontology.labels.english import Form
from kg.ontology.labels.words import Word
from kg.words import function_words as closed


class Style(Enum):
    """Whether a verb or a noun names the action, and whether it precedes or follows the object."""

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
    """The action among the words of a label, from which leading codes have been set aside."""
    if not words:
        return None
    if words[0].key == "no":  # what follows did not happen: No show, but No permit needed
        return _participle_last(words)
    if _is_command(words):
        return _verb_first(words)
    if state_start(words) is not None:
        return None
    styles = (_sentence, _participle_last, _action_noun_last, _verb_first, _action_noun_first)
    return next(filter(None, (style(words) for style in styles)), None)


def form(word: Word) -> Form | None:
    """The word's form as an English verb, if it can be one."""
    verb = english.verb(word.key)
    return verb.form if verb else None


def state_start(words: Sequence[Word]) -> int | None:
    """Where a label that only tells how a thing stands begins to say so: `Parcel | ready for pickup`."""
    if len(words) < 2 or english.is_only_verb(words[0].key):
        return None
    if words[0].key in closed.COMMANDS and not (
        words[0].key in closed.TOPICS and words[1].key in closed.STATES
    ):
        return None
    if form(words[-1]) is Form.PARTICIPLE:
        return None  # Invoice due for payment sent
    for index in range(1, min(_phrase_end(words) + 1, len(words))):
        word, following = words[index].key, words[index + 1 : index + 2]
        if form(words[index - 1]) is Form.PARTICIPLE or words[index - 1].key == "put":
            break  # Order put on hold
        is_state = word in closed.STATES or (english.is_adjective(word) and form(words[index]) is None)
        if not following:
            return index if is_state else None  # Test result available
        after = following[0]
        if is_state and after.key in closed.PREPOSITIONS - closed.GENITIVES - closed.ACTOR_MARKERS:
            return index
        if (word, after.key) in closed.STATE_PHRASES or (word in closed.WAITING and form(after)):
            return index
    return None


def _is_command(words: Sequence[Word]) -> bool:
    """Whether the first word must be the action, whatever follows."""
    if form(words[0]) is not Form.BASE:
        return False
    if len(words) > 1 and form(words[1]) is Form.PARTICIPLE and _ends_clause(words, 1):
        return False  # the lexicon lacks many nouns made from verbs: Rework finished
    has_determiner = len(words) > 2 and words[1].key in closed.DETERMINERS | {"if", "whether"}
    return has_determiner or english.is_only_verb(words[0].key)


def _sentence(words: Sequence[Word]) -> Action | None:
    """`Vendor creates invoice`, `Article applies`, `Customer signed the contract`, `Member has logged in`."""
    for index in range(1, _phrase_end(words)):
        word, subject = words[index], words[index - 1]
        if form(word) not in {Form.PRESENT, Form.PARTICIPLE}:
            continue
        if subject.key in closed.PERFECTS and index > 1 and form(word) is Form.PARTICIPLE:
            has_object = not _ends_clause(words, index)
            if has_object or english.is_agent(words[index - 2].key):
                return Action(index, Style.VERB_FIRST)
        is_present, by_agent = form(word) is Form.PRESENT, english.is_agent(subject.key)
        if _ends_clause(words, index):
            if (
                is_present
                and by_agent
                and index + 1 < len(words)
                and words[index + 1].key in closed.PARTICLES
            ):
                return Action(index, Style.VERB_FIRST)
            if is_present and english.is_only_verb(word.key):
                return Action(index, Style.VERB_FIRST if by_agent else Style.VERB_LAST)
        elif words[index + 1].key in closed.ARTICLES:
            return Action(index, Style.VERB_FIRST)
        elif form(words[-1]) is not Form.PARTICIPLE:  # Customer records updated
            only_verb, common_verb = english.is_only_verb(word.key), english.is_common_verb(word.key)
            has_subject = by_agent or (is_present and (only_verb or form(words[0]) is None))
            if has_subject and (only_verb or common_verb):
                return Action(index, Style.VERB_FIRST)
    return None


def _participle_last(words: Sequence[Word]) -> Action | None:
    """`Permit approved by director`, `Change was transmitted`, `Account set up`."""
    indexes = (index for index in range(1, len(words)) if _is_predicate(words, index))
    return next((Action(index, Style.VERB_LAST) for index in indexes), None)


def _is_predicate(words: Sequence[Word], index: int) -> bool:
    """Whether the word tells what was done to the words before it."""
    word, before = words[index], words[index - 1]
    if before.key in closed.AUXILIARIES:
        return form(word) in {Form.BASE, Form.PARTICIPLE, Form.GERUND}
    if before.key in closed.PREPOSITIONS or not _ends_clause(words, index):
        return False
    # At the very end `set` is as likely a noun: Create data set.
    is_unchanged = word.key in closed.UNCHANGING_VERBS and index + 1 < len(words)
    return is_unchanged or form(word) is Form.PARTICIPLE


def _action_noun_last(words: Sequence[Word]) -> Action | None:
    """`Completeness check`, `Invoice processing`, `Permit for approval by director`."""
    end = _phrase_end(words)
    if [word.key for word in words[end : end + 3 : 2]] == ["for", "by"] and form(words[end + 1]) is Form.NOUN:
        return Action(end + 1, Style.NOUN_LAST)
    while end > 1 and (words[end - 1].is_identifier or english.is_abbreviation(words[end - 1].key)):
        end -= 1
    if end < 2:
        return None
    first, before, last = words[0], words[end - 2], words[end - 1]
    if form(last) not in {Form.BASE, Form.GERUND, Form.NOUN} or english.is_adjective(last.key):
        return None
    if last.key in closed.PARTICLES | closed.FIELDS or before.key in closed.CONJUNCTIONS or last.conjunction:
        return None
    if form(last) is Form.BASE and any(word.after_break for word in words[1 : end - 1]):
        return None  # a topic and its description
    if english.is_adverb(first.key) and form(words[1]) not in {None, Form.NOUN}:
        return None
    if (
        last.key not in closed.ACTS
        and form(last) is Form.BASE
        and english.is_noun(last.key)
        and english.is_quality(before.key)
    ):
        return None  # Temporary permit
    return Action(end - 1, Style.NOUN_LAST) if _last_outweighs_first(words[:end]) else None


def _last_outweighs_first(phrase: Sequence[Word]) -> bool:
    """Both ends of `Price change` and of `Change price` can be verbs. In doubt, the first is the action."""
    first, last = phrase[0], phrase[-1]
    if form(first) in {None, Form.NOUN} or (form(first) is Form.PRESENT and english.is_noun(first.key)):
        return True
    if first.key in closed.PHASE_VERBS:
        return False
    if len(phrase) == 2 and english.is_only_verb(last.key) and form(last) is Form.BASE:
        return True
    if form(first) is not Form.BASE:
        return False
    if first.key in closed.COMMANDS:
        between = [word.key for word in phrase[1:-1]]
        is_act = between in (["request"], ["ticket"]) if between else last.key in closed.PROCEDURES
        return first.key in closed.TOPICS and is_act and _names_act(last)  # Change request approval
    if english.is_common_verb(first.key):
        is_compound = len(phrase) <= 3 and english.singular(phrase[-2].key) == phrase[-2].key
        return is_compound and _names_act(last)
    return form(last) is not Form.BASE or english.is_common_verb(last.key)


def _names_act(word: Word) -> bool:
    """`approval`, `scanning`, `review` and `pickup` do, while `order` is as likely a thing."""
    verb = english.verb(word.key)
    return verb is not None and (verb.form is not Form.BASE or word.key in closed.ACTS or " " in verb.base)


def _verb_first(words: Sequence[Word]) -> Action | None:
    """`Send invoice`, `Manually creating orders`, `Begin editing`, `Accepted`."""
    is_do_not = words[0].key in {"do", "does", "did"} and len(words) > 2 and words[1].key == "not"
    index = next((at for at, word in enumerate(words) if at >= is_do_not and not _precedes_verb(word)), 0)
    first, rest = words[index], words[index + 1 :]
    if form(first) in {None, Form.NOUN}:
        return None
    if rest and first.key in closed.PHASE_VERBS:
        is_phase = form(rest[0]) is Form.GERUND and not rest[0].after_break
        return Action(index + 1 if is_phase else index, Style.VERB_FIRST)
    if english.is_noun(first.key) and _reads_as_noun(
        first, rest, modified=index > 0 and english.is_quality(words[0].key)
    ):
        return None
    is_nominal = form(first) is Form.GERUND or (bool(rest) and rest[0].key in closed.GENITIVES)
    return Action(index, Style.NOUN_FIRST if is_nominal else Style.VERB_FIRST)


def _precedes_verb(word: Word) -> bool:
    is_prefix = word.key in closed.PREFIXES and form(word) is None
    return is_prefix or english.is_adverb(word.key) or word.key in closed.AUXILIARIES | closed.NEGATIONS


def _reads_as_noun(first: Word, rest: Sequence[Word], *, modified: bool) -> bool:
    """Whether an opening word that is both a noun and a verb is the noun here."""
    if rest and rest[0].key in closed.DETERMINERS and len(rest) > 1:
        return False
    if form(first) is Form.PRESENT:
        return not (rest and english.is_common_verb(first.key) and english.is_noun(rest[0].key))
    if form(first) is not Form.BASE:
        return form(first) is Form.PARTICIPLE and bool(rest)  # Ground for refusal
    if len(rest) == 1 and english.is_adjective(rest[0].key):
        return True  # Mail valid
    if english.is_common_verb(first.key):
        return False
    if not rest:
        return modified  # Final bill
    # Date of birth, Phase decision ready, Round Q.C.
    is_strange = first.key not in closed.COMMANDS and all(map(_is_strange, rest))
    return rest[0].key in {"of", "for"} or english.is_adjective(rest[-1].key) or is_strange


def _is_strange(word: Word) -> bool:
    return len(word.key) > 3 and not word.is_identifier and not english.is_known(word.key)


def _action_noun_first(words: Sequence[Word]) -> Action | None:
    """`Confirmation of receipt`, `Payment`."""
    if len(words) > 1 and not words[1].after_break:
        following = words[1].key
        if english.is_noun(following) or english.is_adjective(following):
            return None  # Payment block, Payment overdue
    return Action(0, Style.NOUN_FIRST) if form(words[0]) is Form.NOUN else None


def _phrase_end(words: Sequence[Word]) -> int:
    """The index of the first preposition, or else the number of words."""
    return next((at for at, word in enumerate(words) if word.key in closed.PREPOSITIONS), len(words))


def _ends_clause(words: Sequence[Word], index: int) -> bool:
    """Whether no noun phrase follows the word at `index`."""
    if index + 1 == len(words):
        return True
    following = words[index + 1]
    return (
        following.after_break
        or (following.is_identifier and (following.key != "a" or following is words[-1]))
        or any(following.key in kind for kind in (closed.PREPOSITIONS, closed.PARTICLES, closed.CONJUNCTIONS))
        or english.is_adverb(following.key)
    )
