from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.ontology.labels.split import curated_split, split_labels
from kg.words import function_words


def split(label, **options):
    return split_labels([label], **options)[0]


def reading(label, **options):
    result = split(label, **options)
    return f"{result.relation}/{' '.join(result.object_words)}"


READINGS = {
    "the paper's table": {
        "RegisterAmendment": "register/amendment",
        "RegisterInvoice": "register/invoice",
        "RegisterProvisionalContract": "register/provisional contract",
        "RealiserAmenagementTemporaire": "realiser/amenagement temporaire",
        "RegisterModifyPerson": "register/modify person",
        "RegisterAccountAssignment": "register/account assignment",
        "RegisterNewCase": "register/new case",
        "ConcretizeProject": "concretize/project",
        "DenounceContract": "denounce/contract",
    },
    "naming styles": {
        "create-purchase-order": "create/purchase order",
        "CREATE_PURCHASE_ORDER": "create/purchase order",
        "sendXMLFiles": "send/XML file",
        "Update customerIDs": "update/customer ID",
        "Check the client's form": "check/clients form",
    },
    "verb first": {
        "Request payment": "request/payment",
        "Archive Repair": "archive/repair",
        "Print and send invoices": "print and send/invoice",
        "Turning & Milling": "turn and mill/",
        "Send form back": "send back/form",
        "Waiting for replies": "wait for/reply",
        "Begin editing": "edit/",
        "Failed to send letter": "fail to send/letter",
        "Manually approve claim": "approve/claim",
        "Re-open ticket": "reopen/ticket",
        "Ship goods": "ship/goods",
        "Stop process after complaint": "stop/process",
        "Repair (Complex)": "repair/",
        "Open door": "open/door",
        "Log complaint": "log/complaint",
        "Request approval": "request/approval",
        "Schedule inspection": "schedule/inspection",
        "Close investigation": "close/investigation",
        "Order goods": "order/goods",
        "Block payment": "block/payment",
        "Freeze payment": "freeze/payment",
        "Ship replacement": "ship/replacement",
        "Issue confirmation": "issue/confirmation",
        "Request closure": "request/closure",
        "Block account creation": "block/account creation",
        "Cancel request approval": "cancel/request approval",
        "Schedule pickup": "schedule/pickup",
        "Capture signature": "capture/signature",
        "Make report available": "make/report",
        "Confirm payment received": "confirm/payment received",
    },
    "participle last": {
        "Purchase order created": "create/purchase order",
        "Request For Payment FINAL_APPROVED by DIRECTOR": "approve/request for payment",
        "Change was transmitted": "transmit/change",
        "Invoice not paid": "not pay/invoice",
        "Direct debit set up": "set up/direct debit",
        "O_SENT_BACK": "send back/",
        "A_PREACCEPTED": "preaccept/",
        "A_PARTLYSUBMITTED": "partly submit/",
        "Address geocoded": "geocode/address",
        "Condition met": "meet/condition",
        "Log report viewed": "view/log report",
        "Merge request approved": "approve/merge request",
        "Post created": "create/post",
        "Order has shipped": "ship/order",
        "Order put on hold": "put/order",
    },
    "sentence": {
        "Vendor creates invoice": "create/invoice",
        "Supervisor approved the proposal": "approve/proposal",
        "User logs in": "log in/",
        "Member has logged in": "log in/",
        "Customer has signed contract": "sign/contract",
        "Customer records updated": "update/customer record",
    },
    "action noun": {
        "Confirmation of receipt": "confirm/receipt",
        "Invoice approval": "approve/invoice",
        "Completeness check": "check/completeness",
        "Complaint handling": "handle/complaint",
        "Case closure": "close/case",
        "Claim assessment": "assess/claim",
        "Purchase order approval": "approve/purchase order",
        "Order processing": "process/order",
        "Order entry": "enter/order",
        "Contract signature": "sign/contract",
        "Change request approval": "approve/change request",
        "Support ticket review": "review/support ticket",
        "Order pickup": "pick up/order",
        "Order rollback": "roll back/order",
        "Issue resolution": "resolve/issue",
        "Call handling": "handle/call",
        "Stock transfer": "transfer/stock",
        "Final Inspection": "inspect/",
        "ER Triage": "triage/",
        "Admission NC": "admit/",
    },
    "no action": {
        "CRP": "/CRP",
        "IV Liquid": "/IV liquid",
        "Temporary permit": "/temporary permit",
        "Date of birth": "/date of birth",
        "Sales department": "/sales department",
        "Decision ready": "/decision",
        "In progress": "/",
        "Delivery date": "/delivery date",
        "Product ready for scrapping": "/product",
        "Report available for download": "/report",
        "Case pending review": "/case",
        "Order on hold": "/order",
        "Test result available": "/test result",
        "Payment due": "/payment",
        "Change ready for deployment": "/change",
    },
    "other scripts": {"审核": "/审核", "Создать заказ": "/создать заказ", "जाँच करें": "/जाँच करें"},
}


@pytest.mark.parametrize("style", READINGS)
def test_each_labelling_style_gives_its_relation_and_object(style):
    assert {label: reading(label) for label in READINGS[style]} == READINGS[style]


@pytest.mark.parametrize("style", ["verb first", "participle last", "sentence", "action noun"])
def test_letter_case_does_not_decide(style):
    for label, expected in READINGS[style].items():
        assert reading(label.lower()) == reading(label.upper()).lower() == expected


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("RegisterProvisionalContract", ("Register", "ProvisionalContract", "", "", "")),
        ("O_SENT_BACK", ("SENT_BACK", "", "", "", "O")),
        ("Permit APPROVED by BUDGET OWNER", ("APPROVED", "Permit", "BUDGET OWNER", "", "")),
        ("T09-1 Receive advice from party 1", ("Receive", "advice", "party 1", "", "T09-1")),
        ("Send ticket to the support team", ("Send", "ticket", "", "support team", "")),
        ("Report reasons to hold request", ("Report", "reasons to hold request", "", "", "")),
        ("Vendor creates invoice", ("creates", "invoice", "Vendor", "", "")),
        ("Member has logged in", ("logged in", "", "Member", "", "")),
        ("WMS: Order released", ("released", "Order", "", "", "WMS")),
        ("Release A", ("Release", "", "", "", "A")),
        ("get review 2", ("get", "review", "", "", "2")),
        ("Aanvraag goedgekeurd door manager", ("goedgekeurd", "Aanvraag", "manager", "", "")),
        ("Envoyer l'offre au client", ("Envoyer", "offre", "", "client", "")),
    ],
)
def test_parts_are_quoted_as_they_stand(label, parts):
    assert astuple(split(label))[:5] == parts


def test_all_forms_of_a_verb_are_one_relation():
    labels = ["Created", "Creates", "Creating", "Create", "Creation"]
    assert {result.relation for result in split_labels(labels)} == {"create"}


def test_composed_and_decomposed_accents_give_one_name():
    assert reading("Cre\u0301erDe\u0301po\u0302t") == reading("CréerDépôt") == "créer/dépôt"


@pytest.mark.parametrize(
    ("label", "broader"),
    [
        ("RegisterProvisionalContract", ["contract"]),
        ("Check confirmation of receipt", ["confirmation"]),
        ("Send new purchase orders", ["purchase order", "order"]),
        ("RealiserAmenagementTemporaire", ["amenagement"]),
        ("Créer nouveau dossier", ["dossier"]),
        ("Demande de crédit", ["demande"]),
        ("RegisterInvoice", []),
        ("RegisterModifyPerson", []),
        ("Assess potential fraud", []),
        ("Check name and address", []),
        ("Draft advice aspect 2", []),
        ("ct abdomen", []),
    ],
)
def test_an_object_is_a_kind_of_its_head_only_where_that_is_sure(label, broader):
    assert [" ".join(name) for name in split(label).broader] == broader


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("A_SUBMITTED", ("A", "SUBMITTED")),
        ("ER Sepsis Triage", ("ER", "Sepsis Triage")),
        ("CRP", ("CRP", "")),
    ],
)
def test_the_papers_rule_takes_the_first_word_whatever_it_is(label, parts):
    assert astuple(split(label, first_word=True))[:2] == parts


def test_both_rules_agree_on_the_papers_table():
    labels = list(READINGS["the paper's table"])
    assert split_labels(labels, first_word=True) == split_labels(labels)


def test_a_curated_split_is_normalised_like_any_other():
    result = curated_split("T1 OK by clerk", action="Signed off", object="the provisional contracts")
    assert astuple(result)[2:] == (
        "clerk",
        "",
        "T1",
        "sign off",
        ("provisional", "contract"),
        (("contract",),),
        "signed off",
    )


def test_a_curated_object_is_no_longer_a_code():
    result = curated_split("Admission NC", action="", object="NC")
    assert (result.relation, result.object_words, result.code) == ("", ("NC",), "")


@pytest.mark.parametrize("label", ["", " ", "?!", "\x00\x1b", "🙂", "\ud800", "\u0301"])
def test_a_label_without_words_has_no_parts(label):
    assert not any(astuple(split(label)))


@pytest.mark.parametrize(
    "unit", ["a", "A", "aB", "a-", "a.", "1", "(", "form sent to ", "check and ", "new "]
)
def test_a_very_long_label_is_split(unit):
    assert split("Approve " + unit * (10_000 // len(unit))).relation == "approve"


VOCABULARY = [
    *sorted(function_words.ALL),
    "check",
    "sent",
    "orders",
    "approval",
    "final",
    "up",
    "T1",
    "ready",
]
LABELS = st.one_of(
    st.text(),
    st.builds(str.join, st.sampled_from([" ", "_", "-", ": "]), st.lists(st.sampled_from(VOCABULARY))),
)


@given(st.lists(LABELS, max_size=20), st.booleans())
def test_any_label_splits_into_its_own_words_and_shorter_kinds(labels, first_word):
    for label, result in zip(labels, split_labels(labels, first_word=first_word), strict=True):
        assert all(word in label for part in astuple(result)[:5] for word in part.split())
        assert bool(result.action) == bool(result.relation)
        assert bool(result.object) == bool(result.object_words)
        lengths = [len(name) for name in (result.object_words, *result.broader)]
        assert lengths == sorted(set(lengths), reverse=True)


@given(st.lists(st.builds(" ".join, st.lists(st.sampled_from(VOCABULARY))), max_size=20))
def test_an_english_label_splits_alike_in_any_english_log(labels):
    assert split_labels(labels) == [split(label) for label in labels]


def test_a_negated_action_is_never_read_as_done():
    assert reading("Do not cancel order") == "not cancel/order"
    assert reading("No show") == "/no show"
