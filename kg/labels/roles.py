"""Give each word of a label its role: action, object, actor, recipient or code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from kg.labels import english, foreign
from kg.labels import function_words as closed
from kg.labels.action import Action, Style, find_action, form
from kg.labels.english import Form
from kg.labels.lexicon import look_up
from kg.labels.words import Word


@dataclass(slots=True)
class Roles:
    """The words in each role. `preposition` leads from the action to its object: wait *for* reply."""

    action: list[Word] = field(default_factory=list)
    preposition: list[Word] = field(default_factory=list)
    object: list[Word] = field(default_factory=list)
    actor: list[Word] = field(default_factory=list)
    recipient: list[Word] = field(default_factory=list)
    code: list[Word] = field(default_factory=list)


def assign_roles(words: Sequence[Word]) -> Roles:
    """The roles of a label's words. Asides in brackets, adverbs and states get none."""
    words = [word for word in words if not word.bracketed] or words
    code = _leading_code(words)
    roles = Roles(code=code)
    words = words[len(code) :]
    if action := find_action(words):
        _around_action(roles, words, action)
    else:
        roles.object = _take_parties(roles, words)
    _trim_object(roles)
    roles.code.sort(key=lambda word: word.position)
    return roles


def _leading_code(words: Sequence[Word]) -> list[Word]:
    """`T02`, the `W` of `W_Call`, and a system's initials before a colon."""
    code = list(takewhile(lambda word: word.is_identifier, words))
    rest = words[len(code) :]
    if len(rest) > 1 and ":" in rest[1].gap and english.is_abbreviation(rest[0].key):
        code.append(rest[0])
    return code


def _around_action(roles: Roles, words: Sequence[Word], action: Action) -> None:
    start, end = _verb_group(words, action.index)
    roles.action = list(words[start:end])
    before, after = list(words[:start]), list(words[end:])
    if action.style in {Style.VERB_LAST, Style.NOUN_LAST}:
        roles.object = _take_parties(roles, _without_verb_modifiers(before))
        rest = _take_parties(roles, after)
        if not roles.object or (rest and rest[0].key in closed.GENITIVES):
            roles.object = rest  # Final review of contract
    else:
        if form(words[action.index]) in {Form.PRESENT, Form.PARTICIPLE}:
            roles.actor = _without_verb_modifiers(before)
        if len(after) > 1 and after[-1].key in closed.PARTICLES:
            roles.action.append(after.pop())  # Send form back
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
        start -= 1
    while end < len(words):
        word, following = words[end], words[end + 1 : end + 2]
        if word.key in closed.CONJUNCTIONS and following and _same_form(words[index], following[0]):
            end += 2
        elif (word.gap.strip(". ") in {"&", "/", "+"} and _same_form(words[index], word)) or (
            word.key in closed.PARTICLES and not (word.key in closed.PREPOSITIONS and following)
        ):
            end += 1
        else:
            break
    return start, end


def _same_form(verb: Word, other: Word) -> bool:
    return form(other) is form(verb) if form(verb) else foreign.is_infinitive(other.key)


def _without_verb_modifiers(words: list[Word]) -> list[Word]:
    """The words before a verb, less those at the end that belong to it: `has been manually`."""
    bound = closed.AUXILIARIES | closed.PREPOSITIONS | closed.PHASE_VERBS - {"start", "end", "stop"}
    kept = dropwhile(lambda word: word.key in bound or english.is_adverb(word.key), reversed(words))
    return list(kept)[::-1]


def _take_parties(roles: Roles, words: Sequence[Word]) -> list[Word]:
    """Move `by ...` and `to ...` into their roles, drop circumstances, and return the words before."""
    head: list[Word] = []
    target = head
    for index, word in enumerate(words):
        if word.key in closed.ACTOR_MARKERS:
            target = roles.actor = []
        elif word.key in closed.RECIPIENT_MARKERS and not _opens_purpose(words[index : index + 3]):
            target = roles.recipient = []
        elif (
            word.key in closed.CIRCUMSTANCES
            or (word.key in closed.AUXILIARIES and head)
            or (
                target is not head
                and target
                and (word.after_break or word.key in closed.PREPOSITIONS - {"of"})
            )
        ):
            target = []
        elif target is head or target or word.key not in closed.ARTICLES:
            target.append(word)
    return head


def _opens_purpose(words: Sequence[Word]) -> bool:
    """`to stop indication` has a verb, where `to judge` and `to credit department` have a recipient."""
    if len(words) < 2 or form(words[1]) is not Form.BASE:
        return False
    if english.is_only_verb(words[1].key):
        return True
    return len(words) == 3 and not english.is_agent(words[2].key)


def _set_initials_aside(roles: Roles, style: Style) -> None:
    """Beside an action noun, initials tell where or which, not what: `ER Triage`, `Admission NC`."""
    is_lone = len(roles.object) == 1
    if (
        roles.object
        and english.is_abbreviation(roles.object[0].key)
        and (is_lone or style is Style.NOUN_LAST)
    ):
        roles.code.append(roles.object.pop(0))


def _trim_object(roles: Roles) -> None:
    """Strip what names no thing from both ends: `for all (orders)`, `(review) 2`, `(decision) ready`."""
    loose = closed.ALL - closed.NEGATIONS
    words = list(dropwhile(lambda word: word.key in loose and word is not roles.object[-1], roles.object))
    while words:
        last = words[-1]
        if _is_serial(last):
            roles.code.append(last)
        elif not (last.key in closed.ALL or english.is_adverb(last.key) or _is_state(words)):
            break
        words.pop()
    roles.object = words
    if not words:
        roles.preposition = []


def _is_serial(word: Word) -> bool:
    """`2`, `B` and `07-1` count things; `B12` and `CA-125` name them."""
    return word.is_identifier and (len(word.key) == 1 or word.key[0].isdigit())


def _is_state(words: Sequence[Word]) -> bool:
    """Whether the last word is an adjective, and not a noun that the lexicon has missed."""
    last = words[-1].key
    if last == "ok":
        return True
    return english.is_adjective(last) and (len(words) == 1 or bool(look_up(words[-2].key)))
