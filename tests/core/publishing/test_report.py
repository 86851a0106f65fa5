import shutil

import pytest

from gentaxo_core.completion.records import Candidate, Finding
from gentaxo_core.passages import Quotation
from gentaxo_core.publishing.proposals import Proposal
from gentaxo_core.publishing.report import write_report
from gentaxo_core.taxonomy import Concept

HOSTILE = "<script>document.title = 'run'</script> O'Brien \"x\" Sjögren"


def proposal(name, quotations):
    finding = Finding(Candidate(name, "given"), 1, confidence=0.5, documents=len(quotations), quotations=quotations)
    return Proposal("new-1", finding, [Concept("p", name)], [], [], [], None)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
def test_the_page_keeps_text_as_text_and_filters(tmp_path):
    from playwright.sync_api import sync_playwright

    proposals = [proposal(HOSTILE, [Quotation("<b>", "Before ", HOSTILE, ".")]), proposal("rice vinegar", [])]
    write_report(tmp_path / "report.html", proposals, {"Taxonomy": HOSTILE}, [HOSTILE])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.title() == "GenTaxo proposals" and page.locator("mark").inner_text() == HOSTILE
        page.get_by_role("searchbox").fill("VINEGAR rice")
        (shown,) = page.locator("tbody tr:visible").all_inner_texts()
        assert "rice vinegar" in shown and "No document mentions this name." in shown
