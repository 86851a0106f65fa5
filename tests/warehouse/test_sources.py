import functools
import http.server
import threading
import zipfile

import fsspec
import pytest

from gentaxo_core.errors import InputError
from tests.warehouse.corpus_files import ingest_files, json_lines, write
from warehouse.sources import find_sources

RYE, OATS = json_lines({"id": "rye", "title": "Rye"}), json_lines({"id": "oats", "title": "Oats"})


def test_folders_and_globs_go_in_natural_order(tmp_path):
    paths = [write(tmp_path / f"update-{number}.jsonl", RYE) for number in (2, 10)]
    write(tmp_path / "._update-2.jsonl", b"\0")
    for pattern in (tmp_path, tmp_path / "*.jsonl"):
        assert [source.local_paths for source in find_sources([str(pattern)])] == [[path] for path in paths]


def test_a_name_that_exists_is_not_a_glob(tmp_path):
    path = write(tmp_path / "export [1].jsonl", RYE)
    assert find_sources([str(path)])[0].local_paths == [path]


def test_the_digest_follows_content_and_not_the_name(tmp_path):
    paths = [write(tmp_path / f"{name}.jsonl", content) for name, content in (("a", RYE), ("b", RYE), ("c", OATS))]
    first, copy, other = (source.digest for source in find_sources(list(map(str, paths))))
    assert first == copy != other


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.xml", "no such file"),
        ("*.ris", "no file matches"),
        ("empty", "no files"),
        ("scans", "known corpus format"),
    ],
)
def test_nothing_to_read_is_an_error(tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    write(tmp_path / "scans" / "a.pdf", "%PDF")
    with pytest.raises(InputError, match=message):
        find_sources([str(tmp_path / name)])


def test_a_mixed_folder(tmp_path):
    folder = tmp_path / "papers"
    write(folder / "2020" / "a.txt", "Barley\r\n\r\nIt grew\r\nwell.")
    write(folder / "b.txt", "No title\nhere.")
    write(folder / "copy of b.txt", "No title here.")
    write(folder / "export.txt", "PMID- 1\nTI  - Rye\n")
    write(folder / "scan.pdf", "%PDF")
    found = ingest_files(tmp_path, folder)
    assert found.documents == [
        ("PMID:1", "Rye", "", None),
        ("2020/a.txt", "Barley", "It grew well.", None),
        ("copy of b.txt", "", "No title here.", None),
    ]
    assert f"files of no known format skipped: 1 ({folder / 'scan.pdf'})" in found.notes


def test_text_files_named_one_by_one_share_a_source(tmp_path):
    paths = [write(tmp_path / f"{name}.txt", name) for name in "abc"]
    assert [source.local_paths for source in find_sources(list(map(str, paths)))] == [paths]


@pytest.mark.parametrize("ending", ["", "/", "/*.jsonl"])
def test_folders_and_globs_behind_a_url(tmp_path, ending):
    root = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{root}/1.jsonl": RYE.encode(), f"{root}/2.jsonl": OATS.encode()})
    assert ingest_files(tmp_path, root + ending).ids == ["rye", "oats"]
    assert find_sources([root + ending])[0].local_paths == []


def test_files_in_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("in/rye.jsonl", RYE)
    url = f"zip://**/*.jsonl::{tmp_path / 'a.zip'}"
    assert ingest_files(tmp_path, url).ids == ["rye"]
    assert find_sources([url])[0].local_paths == [tmp_path / "a.zip"]


def test_http_keeps_its_token_out_of_messages(tmp_path):
    write(tmp_path / "a.jsonl", RYE)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        try:
            found = ingest_files(tmp_path, f"{root}/a.jsonl?signature=ab/hush")
            with pytest.raises(InputError, match=r"gone\.jsonl: no such file"):
                find_sources([f"{root}/gone.jsonl?signature=hush"])
        finally:
            server.shutdown()
    assert found.ids == ["rye"]
    assert "hush" not in found.notes


def test_an_unknown_protocol_is_named():
    with pytest.raises(InputError, match="nosuch"):
        find_sources(["nosuch://bucket/a.jsonl"])
