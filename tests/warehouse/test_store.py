import pytest

from warehouse.pruning import prune
from warehouse.storage import Storage
from warehouse.store import Outcome, Store


def writer(text):
    def build(folder):
        (folder / "file").write_text(text)
        return Outcome(figures={"length": len(text)})

    return build


def test_a_result_is_built_once_and_known_by_its_content(tmp_path):
    store = Store(tmp_path)
    first = store.get("kind", "a", writer("one"))
    assert store.get("kind", "a", writer("other")) == first
    assert (
        store.get("kind", "b", writer("one")).content == first.content != store.get("kind", "c", writer("two")).content
    )


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt])
def test_a_failed_build_leaves_nothing(tmp_path, fault):
    def build(folder):
        writer("half")(folder)
        raise fault

    store = Store(tmp_path)
    with pytest.raises(fault):
        store.get("kind", "a", build)
    assert store.find("kind", "a") is None and not list(tmp_path.rglob("file"))


def test_a_cut_file_is_built_again(tmp_path):
    store = Store(tmp_path)
    (store.get("kind", "a", writer("whole")).folder / "file").write_text("wh")
    assert (store.get("kind", "a", writer("whole")).folder / "file").read_text() == "whole"


def test_a_file_that_was_changed_in_place_is_built_again(tmp_path):
    store = Store(tmp_path)
    (store.get("kind", "a", writer("whole")).folder / "file").write_text("wholE")
    assert (store.get("kind", "a", writer("whole")).folder / "file").read_text() == "whole"


def test_machines_share_results_through_a_bucket_and_mend_a_damaged_one(tmp_path):
    first, second, third = (Store(tmp_path / name, Storage(str(tmp_path / "bucket"))) for name in "abc")
    built = first.get("kind", "a", writer("whole"))
    assert second.get("kind", "a", writer("other")).content == built.content
    (shared := tmp_path / "bucket/kind/a" / built.content / "file").write_text("wholE")
    assert third.find("kind", "a") is None
    third.get("kind", "a", writer("whole"))
    assert shared.read_text() == "whole"


def test_pruning_keeps_what_a_kept_result_needs(tmp_path):
    store, (part, whole, other) = Store(tmp_path), (digit * 32 for digit in "012")
    store.get("part", part, writer("part"))
    store.get("part", other, writer("other"))
    store.get("whole", whole, lambda _: Outcome(needs=[f"part/{part}"]))
    (tmp_path / "part/notes.txt").write_text("The user's own.")
    assert prune(store, [f"whole/{whole}"], dry_run=True)[0] == 1 and store.find("part", other)
    prune(store, [f"whole/{whole}"], dry_run=False)
    assert store.find("whole", whole) and not store.find("part", other) and (tmp_path / "part/notes.txt").exists()


def test_pruning_takes_what_a_killed_database_spilled(tmp_path):
    (spill := tmp_path / "gentaxo-x1y2").mkdir()
    (spill / "block.tmp").write_bytes(b"12345")
    assert prune(Store(tmp_path), [], dry_run=True) == (0, 5) and spill.exists()
    assert prune(Store(tmp_path), [], dry_run=False) == (0, 5) and not spill.exists()
