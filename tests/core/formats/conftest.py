"""Every sample in these tests is model-written."""

import pytest

from gentaxo_core.errors import InputError
from gentaxo_core.formats import read_taxonomy, write_completed
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept


class Files:
    """Saves samples in a folder, and takes them through the readers and writers."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name, content, **settings):
        return read_taxonomy(self.save(name, content), TaxonomySettings(**settings))

    def edges(self, name, content, **settings):
        concepts = self.read(name, content, **settings).concepts
        names = {concept.id: concept.name for concept in concepts}
        return sorted(f"{names[parent]} > {concept.name}" for concept in concepts for parent in concept.parents)

    def refusal(self, name, content, **settings):
        with pytest.raises(InputError) as caught:
            self.read(name, content, **settings)
        assert name in str(caught.value)
        return str(caught.value)

    def complete(self, name, content, changes, **settings):
        """The completed file's bytes. `ids` then holds the new ids."""
        out = self.folder / "out"
        self.ids = write_completed(self.save(name, content), changes, out, TaxonomySettings(**settings))
        [completed] = out.glob("completed.*")
        return completed.read_bytes()

    def insert(self, name, content, parent, child=None, concept="Hand tools", **settings):
        """Add one concept, between `parent` and `child` if there is a child."""
        edges = ((("new", child),), ((parent, child),)) if child else ()
        return self.complete(name, content, Changes((Concept("new", concept, (parent,)),), *edges), **settings)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
