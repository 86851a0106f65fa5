import pytest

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
