import pytest

import kg
from kg.folder.folder import Folder
from kg.web.page import report_html
from tests.support import rows
from tests.web.logs import HOSTILE

MAP = "#figure-dependency-graph"
SHOWN = f"{MAP} .view:not([hidden])"


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a folder's report, and fails the test on any console message, dialog or request."""
    page, trouble, file = browser.new_page(), [], tmp_path / "report.html"
    page.set_default_timeout(15_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))

    def open_report(folder):
        file.write_bytes(report_html(folder))
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def paths(page):
    titles = page.locator(f'{SHOWN} .edge[data-dependency]:not([display="none"]) title').all_text_contents()
    return {tuple(title.split("\n")[0].split(" → ")) for title in titles}


def view_box(page):
    return [float(number) for number in page.locator(f"{SHOWN} svg").get_attribute("viewBox").split()]


def test_the_slider_shows_the_pairs_above_its_threshold(visit, office):
    page = visit(office)
    pairs = rows(kg.open(office.path).query("directly-follows"), "source", "target", "dependency")
    assert paths(page) == {(a, b) for a, b, dependency in pairs if dependency > 0.3}
    for threshold in (0.1, 0.96, 1):
        page.locator("[type=range]").fill(str(threshold))
        assert paths(page) == {(a, b) for a, b, dependency in pairs if dependency > threshold}
        assert f"Above {threshold}:" in page.locator(f"{SHOWN} .caption").inner_text()


def test_the_arrows_switch_from_frequency_to_time(visit, office):
    page = visit(office)
    assert "1 h" not in page.locator(f"{SHOWN} .edge text").all_text_contents()
    page.get_by_label("Elapsed time").check()
    assert "1 h" in page.locator(f"{SHOWN} .edge text").all_text_contents()


def test_each_cluster_has_its_own_model(visit, example):
    page = visit(Folder.open(example))
    page.locator("#figure-cluster-models").get_by_role("radio", name="4").check()
    names = page.locator("#figure-cluster-models .view:not([hidden]) .node title").all_text_contents()
    claims = {"RegisterClaim", "VerifyCoverage", "AppointExpert", "EstimateDamage", "SettleClaim"}
    assert set(names) == {"from cluster 3", *claims}


def test_a_click_shows_an_activitys_figures_and_sparql_that_gives_them(visit, example):
    page = visit(Folder.open(example))
    page.locator(f"{SHOWN} .node", has_text="SendReminder").click()
    panel = page.locator("#details")
    figures = dict(zip(*(panel.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))
    assert (figures["Events"], figures["Concept"], figures["Under"]) == ("161", "Reminder", "RegisterInvoice")
    answer = kg.open(example).query(panel.locator("pre").text_content())
    assert rows(answer, "activity", "events", "concept") == [("SendReminder", 161, "Reminder")]
    panel.get_by_role("button", name="ReceivePayment").click()
    assert panel.locator("h2").inner_text() == "ReceivePayment"


def test_a_map_pans_and_zooms_with_the_mouse(visit, office):
    page = visit(office)
    whole = view_box(page)
    page.locator(MAP).get_by_label("Zoom in").click()
    zoomed = view_box(page)
    assert zoomed[2] < whole[2]
    page.locator(f"{SHOWN} .node", has_text="Open").hover()
    page.mouse.down()
    page.mouse.move(100, 300, steps=3)
    page.mouse.up()
    assert view_box(page)[0] > zoomed[0]
    assert page.locator("#details").is_hidden()  # a drag is no click
    page.locator(MAP).get_by_text("Fit").click()
    assert view_box(page) == whole


def test_a_map_works_from_the_keyboard(visit, office):
    page = visit(office)
    whole = view_box(page)
    page.locator(f"{SHOWN} .canvas").press("ArrowRight")
    page.keyboard.press("+")
    assert view_box(page)[0] > whole[0]
    assert view_box(page)[2] < whole[2]
    for key in ("0", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#details h2").inner_text() == "Check"
    page.keyboard.press("Escape")
    assert page.locator("#details").is_hidden()
    assert page.locator(":focus title").text_content() == "Check"


def test_a_table_can_be_searched_and_extended(visit, example):
    listing = visit(Folder.open(example)).locator("[data-table=activities]")
    listing.locator("summary").click()
    assert listing.locator("tbody tr").count() == 10
    listing.get_by_text("Show more").click()
    assert listing.locator("tbody tr").count() == 24
    listing.get_by_role("searchbox").fill("claim")
    assert listing.locator("tbody button").all_text_contents() == ["RegisterClaim", "SettleClaim"]


def test_labels_stay_text_in_the_page_and_in_its_sparql(visit, hostile):
    page, graph = visit(hostile), kg.open(hostile.path)
    assert page.locator("h1").inner_text() == "</title><script>alert(1)</script>"
    named = []
    for node in page.locator(f"{SHOWN} .node[data-activity]").all():
        node.dispatch_event("click")
        named.append(page.locator("#details h2").text_content())
        assert list(graph.query(page.locator("#details pre").text_content()).activity) == named[-1:]
    assert sorted(named) == sorted(HOSTILE)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_the_printed_page_has_whole_maps_and_no_controls(visit, office):
    page = visit(office)
    whole = view_box(page)
    page.locator(MAP).get_by_label("Zoom in").click()
    page.pdf()
    page.emulate_media(media="print")
    assert view_box(page) == whole
    assert page.locator(f"{SHOWN} svg").is_visible()
    assert page.locator("nav:visible, .toolbar:visible, input:visible").count() == 0
