import pytest
from playwright.sync_api import expect

from gentaxo_core.publishing.report import render_report
from tests.reviews import HOSTILE, review_of


@pytest.fixture
def show(page, tmp_path):
    def open_report(review):
        (tmp_path / "report.html").write_text(render_report(review), encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("[data-ready]")
        return page.locator("#rows strong")

    return open_report


def test_the_list_is_searched_filtered_and_sorted(page, show):
    names = show(review_of())
    expect(names).to_have_text(["nut oil", "walnut oil", "hot sauce", "fruit oil"])
    page.get_by_role("button", name="Name").click()
    expect(names).to_have_text(["fruit oil", "hot sauce", "nut oil", "walnut oil"])
    for label, choice, left in [
        ("Branch", "oil (3)", 3),
        ("Origin", "generated (1)", 1),
        ("Iteration", "Iteration 2", 2),
    ]:
        page.get_by_label(label, exact=True).select_option(label=choice)
        expect(names).to_have_count(left)
        page.get_by_label(label, exact=True).select_option(index=0)
    for label, value, left in [("Confidence ≥", "70", 2), ("Relevance ≥", "50", 3), ("Search", "OIL nút", 2)]:
        page.get_by_label(label).fill(value)
        expect(names).to_have_count(left)
        page.get_by_label(label).fill("")
    page.get_by_label("New since").check()
    expect(names).to_have_count(3)


def test_a_proposal_shows_its_place_and_its_evidence(page, show):
    show(review_of()).last.click()
    expect(page.locator(".tree li li li:has(> .new) li")).to_have_text(["olive oil"])
    expect(page.get_by_role("link", name="PMID:7")).to_have_attribute("href", "https://pubmed.ncbi.nlm.nih.gov/7")
    expect(page.locator("#detail rect")).to_have_text(["2020: 1 document", "2024: 2 documents"])
    page.keyboard.press("k")
    expect(page.locator("#detail")).to_contain_text("No document mentions this name.")
    page.get_by_role("tab", name="Summary").click()
    expect(page.locator("#summary")).to_contain_text("3 new, and 1 proposed again.")
    page.locator("#summary").get_by_role("button", name="sauce").click()
    expect(page.locator("#rows strong")).to_have_text(["hot sauce"])


def test_text_stays_text_and_nothing_is_fetched(page, show):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    names = show(review_of({name: ["oil"] for name in HOSTILE}))
    expect(names).to_have_text(HOSTILE)
    expect(page.locator("mark")).to_have_text(HOSTILE[0])
    assert page.title() == "food: 4 proposed concepts" and len(asked) == 1


def test_a_long_list_draws_only_what_is_in_view_and_an_empty_one_says_so(page, show):
    names = show(review_of({f"oil {number}": ["oil"] for number in range(20_000)}))
    page.locator("#scroller").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(names.last).to_have_text("oil 19999")
    assert names.count() < 50
    show(review_of({}))
    expect(page.locator("#detail")).to_contain_text("No proposal")
