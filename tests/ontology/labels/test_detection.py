import subprocess
import sys

import pytest

from kg.ontology.labels.detection import LogLanguage
from kg.ontology.labels.foreign import morphology
from kg.ontology.labels.split import split_labels
from kg.ontology.labels.words import words_of

ENGLISH = ["Create order", "Approve invoice", "Payment received", "Ship goods", "Close case", "Send reminder"]


def languages(labels):
    words = [words_of(label) for label in labels]
    return [language.code if language else "en" for language in map(LogLanguage.of(words).language_of, words)]


@pytest.mark.parametrize(
    ("others", "code"),
    [(["Approve invoice"], "en"), (["Pagar factura", "Recibir pedido"], "es"), (["Créer dossier"], "fr")],
)
def test_a_label_that_could_be_in_several_languages_is_in_its_logs(others, code):
    assert languages(["Revision final", *others])[0] == code


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        (["Courrier envoyé", "Ticket créé"], ["fr", "fr"]),
        (["W_Completeren aanvraag", "W_Afhandelen leads"], ["nl", "nl"]),
        (["Rechnung prüfen", "Create Bestellung"], ["de", "en"]),
        (["Offerte versturen", "Klacht afgewezen", "Envoyer facture"], ["nl", "nl", "fr"]),
    ],
)
def test_an_english_log_may_have_labels_in_other_languages(labels, codes):
    assert languages([*ENGLISH, *labels]) == ["en"] * len(ENGLISH) + codes


def test_a_german_log_may_have_english_labels():
    german = ["Rechnung prüfen", "Auftrag anlegen", "Zahlung erhalten", "Antrag abgelehnt"]
    assert languages([*german, "Send reminder", "Invoice approval"]) == ["de"] * 4 + ["en"] * 2


@pytest.mark.parametrize(
    "labels",
    [
        ["Registrare ordine", "Verifica documenti soli", "Fattura pagata"],
        ["Aprovar fatura", "Pagamento recebido", "Revisão final"],
        ["Skicka faktura", "Betalning mottagen", "Granskning final", "Godkänn ansökan"],
    ],
)
def test_labels_in_a_language_without_a_grammar_stay_whole(labels):
    names = [(split.relation, " ".join(split.object_words)) for split in split_labels(labels)]
    assert names == [("", label.lower()) for label in labels]


@pytest.mark.parametrize(
    ("labels", "loads"),
    [(["Leucocytes", "Webhook timeout", "Send to Müller", "审核"], False), (["Courrier envoyé"], True)],
)
def test_an_english_log_loads_no_other_lexicon(labels, loads):
    program = (
        "import sys; from kg.ontology.labels.split import split_labels; "
        f"split_labels({[*ENGLISH, *labels]!a}); print('simplemma' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(loads)


DUTCH_JARGON = (
    "aanname laboratoriumonderzoek, bloedgroep abo en rhesusfactor, ammoniak spoed, cytologisch onderzoek, "
    "vaatonderzoek bij opname, ligdagen voor dagverpleging, kruisproef volledig, lymfeklier verwijderen, "
    "afwijking hoofd, uitstrijkje beoordelen, zwaar letsel, testosteron radioisotopen, oogdruk meten, "
    "operatie voorbereiden, behandeling uitgesteld, verwijzing naar huisarts, spoedkaart invullen, "
    "bloedafname tijdens bezoek, wondverzorging zonder verdoving, medicatie gecontroleerd, zuurstof meting"
)


@pytest.mark.parametrize(
    ("labels", "code"),
    [
        (DUTCH_JARGON.split(", "), "nl"),
        ([*ENGLISH, "W_Completeren aanvraag", "W_Beoordelen fraude", "W_Wijzigen contractgegevens"], "nl"),
        (["Rechnung prüfen", "Auftrag anlegen"], "de"),
        (["Aprobación de la solicitud", "Factura del cliente"], "es"),
    ],
)
def test_a_log_that_looks_like_one_language_loads_that_lexicon_alone(labels, code, monkeypatch):
    asked, is_known = set(), morphology.is_known

    def spy(word, language):
        asked.add(language.code)
        return is_known(word, language)

    monkeypatch.setattr(morphology, "is_known", spy)
    split_labels(labels)
    assert asked - {""} == {code}


def test_the_lexicons_overrule_the_look_of_the_words():
    assert languages(["Saal reservieren", "Waage kalibrieren", "Haare waschen"]) == ["de"] * 3
