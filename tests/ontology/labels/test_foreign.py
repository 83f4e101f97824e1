from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.ontology.labels.foreign.languages import DUTCH, FRENCH, GERMAN, SPANISH
from kg.ontology.labels.split import curated_split, split_labels

LOGS = {
    FRENCH: {
        "Valider la demande de prêt": "valider/demande de prêt",
        "Modifier contrat": "modifier/contrat",
        "Vérifier l'identité": "vérifier/identité",
        "Imprimer et envoyer les factures": "imprimer et envoyer/facture",
        "Mettre à jour le dossier": "mettre à jour/dossier",
        "Mise à jour du dossier": "mettre à jour/dossier",
        "Facture validée": "valider/facture",
        "Facture non payee": "non payer/facture",
        "Pièces reçues": "recevoir/pièce",
        "Devis émis": "émettre/devis",
        "Conseiller affecté": "affecter/conseiller",
        "Le client signe le contrat": "signer/contrat",
        "Réception des marchandises": "recevoir/marchandise",
        "Saisie de la commande": "saisir/commande",
        "Validation finale": "/validation finale",
        "Dossier incomplet": "/dossier incomplet",
        "Qualité": "/qualité",
    },
    SPANISH: {
        "Crear pedido": "crear/pedido",
        "Revisar documentos": "revisar/documento",
        "Verificar datos": "verificar/datos",
        "Dar de alta cliente": "dar de alta/cliente",
        "Pedido enviado": "enviar/pedido",
        "Incidencia abierta": "abrir/incidencia",
        "Cliente acepta oferta": "aceptar/oferta",
        "Aprobación de la solicitud": "aprobar/solicitud",
        "Anulación pedido": "anular/pedido",
        "Anulacion cliente soli": "anular/cliente soli",
        "Revision final": "/revision final",
        "Nuevo pedido": "/nuevo pedido",
        "Factura de proveedor": "/factura de proveedor",
    },
    GERMAN: {
        "Rechnungen prüfen und freigeben": "prüfen und freigeben/rechnung",
        "Auftraege freigeben": "freigeben/auftrag",
        "Schaden melden": "melden/schaden",
        "Schaden gemeldet": "melden/schaden",
        "Erfassen Daten": "erfassen/daten",
        "Vertrag unterschrieben": "unterschreiben/vertrag",
        "Rechnung nicht bezahlt": "nicht bezahlen/rechnung",
        "Kunde bezahlt Rechnung": "bezahlen/rechnung",
        "Lege Auftrag an": "anlegen/auftrag",
        "Prüfung der Unterlagen": "prüfen/unterlagen",
        "Offene Posten": "/offene posten",
        "Rechnung": "/rechnung",
    },
    DUTCH: {
        "W_Completeren aanvraag": "completeren/aanvraag",
        "W_Nabellen offertes": "nabellen/offerte",
        "Beoordelen aanvragen": "beoordelen/aanvraag",
        "Aanvragen beoordelen": "beoordelen/aanvraag",
        "Order plaatsen": "plaatsen/order",
        "Klacht afgewezen": "afwijzen/klacht",
        "Klant stuurt offerte": "sturen/offerte",
        "Keur aanvraag goed": "goedkeuren/aanvraag",
        "Beoordeling aanvraag": "beoordelen/aanvraag",
        "huid - verwijderen cyste": "verwijderen/huid cyste",
        "bekken - liggend": "/bekken liggend",
        "ct bekken": "/ct bekken",
        "sediment - spoed": "/sediment spoed",
    },
}
LANGUAGES = pytest.mark.parametrize("language", LOGS, ids=lambda language: language.code)


def split(label, language, **options):
    return split_labels([label, *LOGS[language]], **options)[0]


@LANGUAGES
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_each_label_gives_its_relation_and_object_in_any_letter_case(language, case):
    splits = split_labels([case(label) for label in LOGS[language]])
    readings = [f"{split.relation}/{' '.join(split.object_words)}".lower() for split in splits]
    assert dict(zip(LOGS[language], readings, strict=True)) == LOGS[language]


@pytest.mark.parametrize(
    ("language", "label", "parts"),
    [
        (FRENCH, "Envoyer l'offre au client", ("Envoyer", "offre", "", "client", "")),
        (SPANISH, "T1 Solicitud aprobada por el jefe", ("aprobada", "Solicitud", "jefe", "", "T1")),
        (GERMAN, "Antrag wurde vom Chef genehmigt", ("genehmigt", "Antrag", "Chef", "", "")),
        (GERMAN, "Angebot an Kunden senden", ("senden", "Angebot", "", "Kunden", "")),
        (DUTCH, "Aanvraag goedgekeurd door manager", ("goedgekeurd", "Aanvraag", "manager", "", "")),
    ],
)
def test_parts_are_quoted_as_they_stand(language, label, parts):
    assert astuple(split(label, language))[:5] == parts


@pytest.mark.parametrize(
    ("language", "label", "broader"),
    [
        (FRENCH, "Créer nouveau dossier", [("dossier",)]),
        (FRENCH, "Signaler fraude potentielle", []),
        (SPANISH, "Crear orden de compra", [("orden",)]),
        (GERMAN, "Neuen Kunden anlegen", [("kunde",)]),
        (GERMAN, "Möglichen Betrug melden", []),
        (DUTCH, "Nieuwe klanten registreren", [("klant",)]),
        (DUTCH, "Naam en adres controleren", []),
    ],
)
def test_an_object_is_a_kind_of_its_head_only_where_that_is_sure(language, label, broader):
    assert list(split(label, language).broader) == broader


def test_the_papers_rule_changes_no_word_by_english_rules():
    assert split("Anular soli", SPANISH, first_word=True).object_words == ("soli",)


@pytest.mark.parametrize(
    ("action", "thing", "names"),
    [("aprobada", "soli", ("aprobar", ("soli",))), ("Approved", "invoices", ("approve", ("invoice",)))],
)
def test_curated_words_are_read_in_the_logs_language_or_in_english(action, thing, names):
    result = curated_split("Revision final", action=action, object=thing, among=list(LOGS[SPANISH]))
    assert (result.relation, result.object_words) == names


@LANGUAGES
@settings(max_examples=50)
@given(data=st.data(), first_word=st.booleans())
def test_any_run_of_a_languages_words_splits_into_its_own_words(language, data, first_word):
    words = st.sampled_from([*language.roles, *" ".join(LOGS[language]).split(), "&", "/", "2"])
    labels = data.draw(st.lists(st.builds(" ".join, st.lists(words, max_size=6)), max_size=10))
    for label, result in zip(
        labels, split_labels([*labels, *LOGS[language]], first_word=first_word), strict=False
    ):
        assert all(word in label for part in astuple(result)[:5] for word in part.split())
        assert bool(result.action) == bool(result.relation)
        assert bool(result.object) == bool(result.object_words)
        lengths = [len(name) for name in (result.object_words, *result.broader)]
        assert lengths == sorted(set(lengths), reverse=True)
