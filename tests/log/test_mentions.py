import pytest

from kg.log.mentions import Mentions

PEOPLE = [
    *("Alice Moreau", "Chloé Dubois", "Jörg Müller", "Sean O'Hara", "Ann van Berg", "Mark Baker", "Li"),
    *("zed.young@corp.example", r"CORP\pnovak", "田中 太郎", "560870", "112", "7", "A"),
    *("bkessler", "jsmith", "佐藤花子", "営業部", "Иван Петров", "Анна Смирнова", "Bill Price"),
    *("System", "Customer Service", "Solver 1", "Benutzer 1", "Benutzer 2", "Benutzer 3"),
]


def found(text, people=PEOPLE):
    return [text[one.start : one.end] for one in Mentions(people).in_text(text)]


@pytest.mark.parametrize(
    "name",
    [
        *("Alice Moreau", "ALICE_MOREAU", "Moreau, Alice", "alice", "moreau", "alicemoreau", "amoreau"),
        *("moreaua", "Chloe", "Chloe\u0301", "MUELLER", "Muller", "ohara", "Sean O’Hara", "Berg", "Baker"),
        *("Li", "young", "pnovak", "anyone@else.example", "田中", "560870", "112", "Benutzer 2"),
        *("Kessler", "Smith", "Moreaus", "Bergs", "baker", "bill"),
        *("佐藤", "花子", "Петрову", "Ивану", "Смирновой"),
    ],
)
def test_a_name_is_found_however_it_is_spelt(name):
    assert found(f"send to {name} now") == [name]


def test_a_name_is_found_in_camel_case_and_in_text_without_spaces():
    assert found("EscalateToAliceMoreauNow 田中さんが確認") == ["AliceMoreau", "田中"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Moreaustrasse",
            "and mark as paid",
            "Load van",
            "Inform Customer",
            "System check",
            "Solver review",
        ),
        *("Benutzer anlegen", "Review 7", "Plan A", "Form T112", "1120", "Visit Corp", "x-112abc112abc112a"),
        *("Change price", "営業へ", "Approve over 112", "Wait 112 days", "Fee €112", "Limit 560870.50"),
    ],
)
def test_ordinary_words_jobs_and_small_numbers_name_nobody(text):
    assert found(text) == []


def test_another_column_adds_its_names_but_not_what_it_says_of_nobody():
    mentions, text = Mentions([], ["Carla Jimenez", "to be assigned"]), "assigned to Jimenez"
    assert [text[one.start : one.end] for one in mentions.in_text(text)] == ["Jimenez"]


def test_the_work_for_a_text_does_not_grow_with_the_number_of_names():
    class Counting(dict):
        def __contains__(self, key):
            asked.append(key)
            return super().__contains__(key)

    def counting(tree):
        return Counting({key: counting(value) if key else value for key, value in tree.items()})

    work = []
    for names in (20, 10_000):
        asked, mentions = [], Mentions([f"User {number}" for number in range(names)])
        vars(mentions).update(_stems=mentions._stems, _tree=counting(mentions._tree))
        assert len(list(mentions.in_text("User 17 asked User 3 and a user"))) == 2
        work.append(len(asked))
    assert work[0] == work[1] > 0
