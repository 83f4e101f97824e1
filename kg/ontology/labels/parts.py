"""Give each word of a label its role: action, object, actor, recipient or code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from kg.ontology.labels import english
from kg.ontology.labels.action import Action, Style, find_action, form, state_start
from kg.ontology.labels.english import Form
from kg.ontology.labels.words import Word, without_asides
from kg.words import function_words as closed
from kg.words.lexicon import look_up


@dataclass(slots=True)
class LabelParts:
    """The words in each role. `preposition` leads from the action to its object: wait *for* reply."""

    action: list[Word] = field(default_factory=list)
    preposition: list[Word] = field(default_factory=list)
    object: list[Word] = field(default_factory=list)
    actor: list[Word] = field(default_factory=list)
    recipient: list[Word] = field(default_factory=list)
    code: list[Word] = field(default_factory=list)


def assign_roles(words: Sequence[Word]) -> LabelParts:
    """The roles of a label's words. Asides in brackets, adverbs and states get none."""
    words = without_asides(words)
    code = _leading_code(words)
    roles = LabelParts(code=code)
    words = words[len(code) :]
    if action := find_action(words):
        _around_action(roles, words, action)
    else:
        phrase = _take_parties(roles, words[: state_start(words)])
        is_state = bool(phrase) and phrase[0].key in closed.PREPOSITIONS  # In progress
        roles.object = [] if is_state else phrase
    _trim_object(roles)
    roles.code.sort(key=lambda word: word.position)
    return roles


def _leading_code(words: Sequence[Word]) -> list[Word]:
    """`T02`, the `W` of `W_Call`, and a system's initials in `ERP: Send` or `ERP_Send fax`."""
    code = list(takewhile(lambda word: word.is_identifier, words))
    rest = words[len(code) :]
    is_set_off = len(rest) > 1 and (":" in rest[1].gap or [word.gap for word in rest[1:3]] == ["_", " "])
    if is_set_off and english.is_abbreviation(rest[0].key):
        code.append(rest[0])
    return code


def _around_action(roles: LabelParts, words: Sequence[Word], action: Action) -> None:
    start, end = _verb_group(words, action.index)
    roles.action = list(words[start:end])
    before, after = list(words[:start]), list(words[end:])
    if action.style in {Style.VERB_LAST, Style.NOUN_LAST}:
        roles.object = _take_parties(roles, _without_verb_modifiers(before))
        if action.style is Style.NOUN_LAST and all(english.is_quality(word.key) for word in roles.object):
            roles.object = []  # Flat grinding
        rest = _take_parties(roles, after)
        if not roles.object or (rest and rest[0].key in closed.GENITIVES):
            roles.object = rest  # Final review of contract
    else:
        if form(words[action.index]) in {Form.PRESENT, Form.PARTICIPLE}:
            roles.actor = _without_verb_modifiers(before)
        if len(after) > 1 and after[-1].key in closed.PARTICLES:
            roles.action.append(after.pop())  # Send form back
        if len(after) > 2 and after[0].key == "to" and _takes_infinitive(words[action.index], after[1]):
            roles.action, after = roles.action + after[:2], after[2:]  # Failed to send letter
        if after and after[0].key in closed.CIRCUMSTANCES:
            roles.preposition, after = after[:1], after[1:]
        roles.object = _take_parties(roles, after)
        if len(roles.object) > 1 and roles.object[0].key in closed.PREPOSITIONS - closed.GENITIVES:
            roles.preposition = roles.object[:1]
    if action.style in {Style.NOUN_FIRST, Style.NOUN_LAST}:
        _set_initials_aside(roles, action.style)


def _verb_group(words: Sequence[Word], index: int) -> tuple[int, int]:
    """The span of a verb with its prefix, negation, particle and fellow verbs: `not sent back`."""
    start, end = index, index + 1
    if start and words[start - 1].key in (closed.PREFIXES | closed.NEGATIONS) - {"no"}:
        is_thing = words[start - 1].key == "post" and form(words[index]) is not Form.BASE  # Post created
        start -= not is_thing
    while end < len(words) and (length := _continuation(words[index], words[end : end + 2])):
        end += length
    return start, end


def _continuation(verb: Word, words: Sequence[Word]) -> int:
    """How many of the next two words still belong to the verb."""
    word, is_last = words[0], len(words) == 1
    if word.conjunction and form(word) is form(verb):
        return 1
    if word.key in closed.PARTICLES and (is_last or word.key not in closed.PREPOSITIONS):
        return 1
    return 2 if not is_last and word.key in closed.CONJUNCTIONS and form(words[1]) is form(verb) else 0


def _takes_infinitive(word: Word, other: Word) -> bool:
    verb = english.verb(word.key)
    return verb is not None and verb.base in closed.CATENATIVES and form(other) is Form.BASE


def _without_verb_modifiers(words: list[Word]) -> list[Word]:
    """The words before a verb, less those at the end that belong to it: `has been manually`."""
    bound = closed.AUXILIARIES | closed.PREPOSITIONS
    kept = dropwhile(lambda word: word.key in bound or english.is_adverb(word.key), reversed(words))
    return list(kept)[::-1]


def _take_parties(roles: LabelParts, words: Sequence[Word]) -> list[Word]:
    """Move `by ...` and `to ...` into their roles, drop circumstances, and return the words before."""
    head: list[Word] = []
    target = head
    for index, word in enumerate(words):
        if word.key in closed.ACTOR_MARKERS and not roles.actor:
            target = roles.actor
        elif word.key in closed.RECIPIENT_MARKERS and not (head and _opens_purpose(words[index : index + 3])):
            target = [] if roles.recipient else roles.recipient
        elif _closes_phrase(word, party=target is not head) and (target or word.key in closed.CIRCUMSTANCES):
            target = []
        elif target is head or target or word.key not in closed.ARTICLES:
            target.append(word)
    return head


def _closes_phrase(word: Word, *, party: bool) -> bool:
    """An object may hold prepositions (`request for advice`); the name of a party ends at the first."""
    if word.key in closed.CIRCUMSTANCES or word.key in closed.AUXILIARIES:
        return True
    return party and (
        word.after_break or (word.key in closed.PREPOSITIONS and word.key not in closed.GENITIVES)
    )


def _opens_purpose(words: Sequence[Word]) -> bool:
    """`to stop indication` has a verb, where `to judge` and `to credit department` have a recipient."""
    if len(words) < 2 or form(words[1]) is not Form.BASE:
        return False
    if english.is_only_verb(words[1].key):
        return True
    if len(words) < 3 or words[2].key in closed.COLLECTIVES or english.is_agent(words[2].key):
        return False
    return english.is_common_verb(words[1].key)


def _set_initials_aside(roles: LabelParts, style: Style) -> None:
    """Beside an action noun, initials tell where or which, not what: `ER Triage`, `Admission NC`."""
    is_lone = len(roles.object) == 1
    if (
        roles.object
        and english.is_abbreviation(roles.object[0].key)
        and (is_lone or style is Style.NOUN_LAST)
    ):
        roles.code.append(roles.object.pop(0))


def _trim_object(roles: LabelParts) -> None:
    """Strip what names no thing from both ends: `for all (orders)`, `(review) 2`, `(decision) ready`."""
    loose = closed.ALL - closed.NEGATIONS
    words = list(dropwhile(lambda word: word.key in loose and word is not roles.object[-1], roles.object))
    while words:
        last = words[-1]
        if last.is_serial:
            roles.code.append(last)
        elif not (last.key in closed.ALL or english.is_adverb(last.key) or _is_state(words)):
            break
        words.pop()
    roles.object = words
    if not words:
        roles.preposition = []


def _is_state(words: Sequence[Word]) -> bool:
    """Whether the last word is an adjective, and not a noun that the lexicon has missed."""
    last = words[-1].key
    return english.is_adjective(last) and (len(words) == 1 or bool(look_up(words[-2].key)))
