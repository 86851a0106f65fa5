"""Verdicts from a sheet and from the review page, on a run that needs no training."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import httpx
import openpyxl
import pytest
from playwright.sync_api import expect

from flows import curation
from flows.delivery import deliver
from flows.job import Job
from flows.review_server import ReviewServer
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.publishing.review import key_of
from tests.reviews import HOSTILE, PROPOSED, TABLE, review_of, store_run, verdict
from warehouse.projects import project_of, remember_project
from warehouse.storage import Storage

REVIEW = review_of(PROPOSED | {name: ["sauce"] for name in (*HOSTILE, "SEPT2")})


@pytest.fixture
def job(tmp_path):
    store_run(job := Job(home=tmp_path / "home"), REVIEW)
    return job


@pytest.fixture
def server(job):
    with ReviewServer(job, who="Ada") as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def standing(job):
    return {verdict.proposed: verdict for verdict in job.verdicts("food").standing()}


def test_a_workbook_keeps_text_and_survives_what_a_spreadsheet_does_to_it(job, tmp_path):
    path = tmp_path / "sheet.xlsx"
    assert curation.export_sheet(job, path) == 9
    sheet = (workbook := openpyxl.load_workbook(path)).active
    columns, rows = {cell.value: cell.column for cell in sheet[1]}, {cell.value: cell for cell in sheet["A"]}
    assert all(rows[name].data_type == "s" for name in HOSTILE)
    filled = {
        "nut oil": {"verdict": " Yes", "new name": "nut oils", "new parents": "Food", "new definition": "Pressed."},
        "fruit oil": {"verdict": "ACCEPT", "new children": "none"},
        "hot sauce": {"synonym of": "F4"},
        "=SUM(A1)": {"verdict": False, "reason": "A formula"},
        "SEPT2": {"name": date(2027, 9, 2), "verdict": "later"},
    }
    for name, cells in filled.items():
        for column, value in cells.items():
            sheet.cell(rows[name].row, columns[column], value)
    sheet.insert_rows(1, 2)
    sheet["A1"] = "My verdicts"
    workbook.save(path)
    assert len(curation.import_sheet(job, path, who="Ada")) == 5 and curation.import_sheet(job, path) == []
    given = standing(job)
    assert [given[name].decision for name in filled] == ["accept", "accept", "synonym", "reject", "defer"]
    assert (given["nut oil"].name, given["nut oil"].parents[0].id, given["fruit oil"].children) == (
        "nut oils",
        "F0",
        (),
    )
    with pytest.raises(GenTaxoError, match="has verdicts in it"):
        curation.export_sheet(job, path)
    assert curation.export_sheet(job, tmp_path / "rest.csv") == 4


def test_a_csv_file_guards_formulas_and_is_read_with_any_separator(job, tmp_path):
    curation.export_sheet(job, path := tmp_path / "sheet.csv")
    assert "\n'=SUM(A1)," in path.read_text(encoding="utf-8")
    path.write_bytes("Name;Verdict\r\nSjögren;reject\r\n;\r\n'=SUM(A1);a\r\n".encode("cp1252"))
    assert [verdict.proposed for verdict in curation.import_sheet(job, path)] == ["Sjögren", "=SUM(A1)"]


def test_rows_that_are_not_understood_are_named_and_nothing_is_imported(job, tmp_path):
    rows = [
        "nut oil,accept,",
        "hot sauce,acept,",
        "tofu,accept,",
        "fruit oil,accept,olive oil",
        "nut oil,reject,",
        "SEPT2,,oil",
    ]
    (path := tmp_path / "sheet.csv").write_text("\n".join(["name,verdict,new parents", *rows]))
    with pytest.raises(GenTaxoError) as caught:
        curation.import_sheet(job, path)
    assert [line.split(":")[0].strip() for line in str(caught.value).splitlines()[1:]] == [
        f"line {n}" for n in range(3, 8)
    ]
    assert not standing(job)


def test_a_run_keeps_an_earlier_table_that_has_verdicts(tmp_path):
    for folder, text in {"new": "name\nrye\n", "out": "name\tverdict\noats\taccept\n"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "proposals.tsv").write_text(text)
    (note,) = deliver(tmp_path / "new", ["proposals.tsv"], Storage(str(tmp_path / "out")), tmp_path)
    (kept,) = (tmp_path / "out").glob("proposals-edited-*.tsv")
    assert kept.name in note and "oats" in kept.read_text() and "rye" in (tmp_path / "out/proposals.tsv").read_text()


@pytest.fixture
def apply(job, tmp_path):
    """Accept some names, and apply all verdicts to a table. Gives the new table and the conflicts."""

    def run(table, *accepted):
        job.verdicts("food").append([verdict(REVIEW, name, "accept") for name in accepted])
        (source := tmp_path / "food.tsv").write_text(table)
        done = curation.apply(Job(taxonomy=source, home=job.home, settings={"project": "food"}), tmp_path / "new.tsv")
        return (tmp_path / "new.tsv").read_text(), done.conflicts

    return run


def test_an_applied_concept_that_is_renamed_is_not_added_again_and_takes_what_is_accepted_under_it(apply):
    renamed = apply(TABLE, "nut oil")[0].replace("nut oil", "kernel oil")
    table, conflicts = apply(renamed, "walnut oil")
    assert table == renamed + "F6\twalnut oil\tF5\n"
    assert conflicts == ["nut oil: not added again, since it was applied and then renamed kernel oil (F5)"]


def test_an_applied_concept_that_is_removed_stays_out_until_it_is_accepted_anew(apply, job):
    applied = apply(TABLE, "nut oil", "walnut oil", "hot sauce")[0]
    edited = applied.replace("F6\thot sauce\tF2\n", "")
    table, (conflict,) = apply(edited)
    assert table == edited != applied and conflict.startswith("hot sauce: not added again")
    curation.undo(job, "hot sauce")
    assert apply(edited, "hot sauce") == (edited + "F8\thot sauce\tF2\n", [])


def test_a_file_from_before_an_application_gets_all_that_it_lacks(apply):
    first = apply(TABLE, "nut oil", "walnut oil", "fruit oil")[0]
    second = apply(TABLE, "hot sauce")[0]
    assert apply(TABLE) == (second, []) and apply(first) == (first + "F8\thot sauce\tF2\n", [])
    table, conflicts = apply(TABLE + "F5\tbread\tF0\n")
    assert "\tnut oil\t" in table and not conflicts


def test_writers_at_once_lose_nothing_and_a_half_written_page_is_ignored(job):
    verdicts = [verdict(REVIEW, "nut oil", "reject", reason=str(number)) for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda verdict: job.verdicts("food").append([verdict]), verdicts))
    (job.home / "verdicts/food/.0a1b-000000099-killed.json").write_text('{"form')
    assert {verdict.id for verdict in curation.history(job)} == {verdict.id for verdict in verdicts}
    (job.home / "verdicts/food/000000099-later.json").write_text('{"format": 2, "verdicts": []}')
    with pytest.raises(GenTaxoError, match="later GenTaxo"):
        curation.history(job)


def test_a_page_of_format_1_is_read(job):
    (job.storage / "verdicts/food/000000001-a.json").write(
        b"""{"format": 1, "verdicts": [{"proposed": "nut oil", "decision": "accept", "name": "Nut oil", "who": "Ada",
        "when": "2027-01-06T08:00:00Z", "id": "a", "documents": 3, "sources": ["PMID:7"],
        "parents": [{"name": "seed oil", "id": "", "beyond": [{"name": "oil", "id": "F1", "beyond": []}]}]}]}"""
    )
    assert standing(job)["nut oil"].parents[0].beyond[0].id == "F1"
    assert curation.undo(job, "Nut Oils")[0].who == "Ada" and not standing(job)


def test_a_project_is_known_by_its_concepts_whatever_the_file_is_called(tmp_path, hierarchy_of):
    storage = Storage(str(tmp_path))
    this, following, other = (
        hierarchy_of({f"term {n}": [] for n in range(*span)}) for span in [(900,), (50, 1000), (2000, 2900)]
    )
    remember_project(storage, name := project_of(storage, this, "MTrees2026.bin"), this)
    assert [name, project_of(storage, following, "new.bin"), project_of(storage, other, "mtrees.bin")] == [
        "mtrees",
        "mtrees",
        "mtrees-2",
    ]


def test_every_kind_of_verdict_is_given_from_the_keyboard_and_saved_at_once(job, server, page):
    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key) if len(key) == 1 or key == "Enter" else page.keyboard.type(key)
        expect(page.locator("#actions [role=status]")).to_contain_text(then)
        expect(page.locator("dialog")).to_have_count(0)

    page.goto(server.url)
    page.wait_for_selector("[data-ready]")
    press("a", then="nut oil: accepted")
    press("u", then="nut oil: undone")
    assert not standing(job)
    press("r", "Too vague", "Enter", then="nut oil: rejected")
    press("d", then="walnut oil: deferred")
    press("s", "soy", "Enter", "Enter", then="hot sauce: synonym")
    page.keyboard.press("c")
    page.get_by_label("Name", exact=True).fill("olive oils")
    page.get_by_label("Name", exact=True).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("already has olive oil")
    page.get_by_label("Name", exact=True).fill("drupe oil")
    page.get_by_label("Definition").fill("From a fruit's flesh.")
    page.get_by_role("button", name="olive oil ✕").click()
    page.get_by_label("Parents", exact=True).fill("sauce")
    press("Enter", "Enter", then="fruit oil: accepted")
    press("1", then=f"{HOSTILE[0]}: accepted")

    given = standing(job)
    assert (given["nut oil"].reason, given["nut oil"].who, given["hot sauce"].synonym_of.id) == (
        "Too vague",
        "Ada",
        "F4",
    )
    changed = given["fruit oil"]
    assert (changed.name, changed.definition, changed.children) == ("drupe oil", "From a fruit's flesh.", ())
    assert [parent.id for parent in (*changed.parents, *given[HOSTILE[0]].parents)] == ["F1", "F2", "F0"]
    page.reload()
    expect(page.locator("#rows strong")).to_have_text([*HOSTILE[1:], "SEPT2"])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.org"},
        {"Host": "example.org"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Content-Type": "text/plain"},
    ],
)
def test_requests_from_other_origins_or_hosts_are_refused(job, server, headers):
    sent = httpx.post(
        f"{server.url}verdicts/{key_of('nut oil')}", json={"decision": "accept"}, headers=headers, trust_env=False
    )
    assert sent.status_code in (400, 403) and not standing(job) and server.server_address[0] == "127.0.0.1"
