"""Seeded properties that hold for every format."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gentaxo_core.errors import InputError
from gentaxo_core.formats import concept_table, convert, read_taxonomy, write_completed
from gentaxo_core.formats.tables import write_table
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

SETTINGS = TaxonomySettings()
NAMES_ONLY = ("t.txt", "t.bin", "edges.csv")
FILES = ("t.tsv.gz", "t.csv", "t.xlsx", "t.obo", "t.ttl", "t.nt", "t.rdf", "t.owl", "t.jsonld", *NAMES_ONLY)
TEXTS = st.text("aZé虎 \"'\\|,;:!{}[]<&#=-@.", max_size=6).map(lambda text: " ".join(text.split()))
seeded = settings(max_examples=20, deadline=None, derandomize=True, database=None)


@st.composite
def completions(draw):
    """A taxonomy, the changes that complete it, and the whole. A concept's parents come before it."""
    whole, new = [], set()
    for number in range(draw(st.integers(2, 9))):
        parents = draw(st.sets(st.sampled_from([c.id for c in whole]), max_size=2)) if whole else ()
        synonyms = tuple(filter(None, [draw(TEXTS)]))
        whole.append(Concept(f"T:{number}", f"{draw(TEXTS)}{number}", tuple(sorted(parents)), synonyms, draw(TEXTS)))
        if number and draw(st.booleans()):
            new.add(whole[-1].id)
    above = {}
    for concept in whole:
        above[concept.id] = {*concept.parents, *(key for parent in concept.parents for key in above[parent])}
    existing, added, removed = [], [], []
    for c in (concept for concept in whole if concept.id not in new):
        added += [(parent, c.id) for parent in c.parents if parent in new]
        implied = {key for parent in c.parents if parent in new for key in above[parent]} - new - set(c.parents)
        split = [key for key in sorted(implied) if draw(st.booleans())]
        removed += [(key, c.id) for key in split]
        existing.append(
            Concept(c.id, c.name, (*(p for p in c.parents if p not in new), *split), c.synonyms, c.definition)
        )
    changes = Changes(tuple(c for c in reversed(whole) if c.id in new), tuple(added), tuple(removed))
    return Taxonomy(tuple(existing)), changes, Taxonomy(tuple(whole))


def content(taxonomy, name):
    """All but the ids, which some formats change."""
    names = {concept.id: concept.name for concept in taxonomy.concepts}
    return sorted(
        (c.name, sorted(map(names.get, c.parents)), () if name in NAMES_ONLY else (c.synonyms, c.definition))
        for c in taxonomy.concepts
    )


def saved(taxonomy, path):
    if path.name == "edges.csv":
        names = {concept.id: concept.name for concept in taxonomy.concepts}
        rows = [(names.get(parent), c.name) for c in taxonomy.concepts for parent in c.parents or [""]]
        write_table(path, ["parent", "child"], rows)
    else:
        concept_table.write(taxonomy, path.with_name("source.tsv"), SETTINGS)
        convert(path.with_name("source.tsv"), path, SETTINGS)
    return path


@pytest.mark.parametrize("name", FILES)
@seeded
@given(completions())
def test_a_taxonomy_reads_back_and_write_back_makes_exactly_the_changes(tmp_path_factory, name, completion):
    existing, changes, whole = completion
    folder = tmp_path_factory.mktemp("round-trip")
    source = saved(existing, folder / name)
    is_flat = not any(concept.parents for concept in existing.concepts)  # Then nothing shows that lines are paths.
    options = TaxonomySettings(format="paths") if is_flat and name == "t.txt" else SETTINGS
    read = read_taxonomy(source, options)
    assert content(read, name) == content(existing, name)

    id_by_name = {concept.name: concept.id for concept in read.concepts}
    ids = {c.id: id_by_name.get(c.name, f"new {c.id}") for c in whole.concepts}
    changes = Changes(
        tuple(
            Concept(ids[c.id], c.name, tuple(map(ids.get, c.parents)), c.synonyms, c.definition)
            for c in changes.additions
        ),
        *(tuple((ids[a], ids[b]) for a, b in edges) for edges in (changes.added_edges, changes.removed_edges)),
    )
    new_ids = write_completed(source, changes, folder, options)
    completed = read_taxonomy(next(folder.glob("completed.*")), options)
    assert content(completed, name) == content(whole, name)
    expected_ids = id_by_name | {concept.name: new_ids[concept.id] for concept in changes.additions}
    assert {concept.name: concept.id for concept in completed.concepts} == expected_ids


@pytest.mark.parametrize("name", FILES)
@seeded
@given(st.integers(0, 10_000), st.integers(0, 20), st.binary(max_size=3))
def test_a_damaged_file_is_a_sound_taxonomy_or_one_message(tmp_path_factory, name, start, length, junk):
    sample = Taxonomy((Concept("T:1", "Tools"), Concept("T:2", "Saws", ("T:1",), ("Cutters",), "Blades.")))
    path = saved(sample, tmp_path_factory.mktemp("damage") / name)
    whole = path.read_bytes()
    start %= len(whole)
    path.write_bytes(whole[:start] + junk + whole[start + length :])
    try:
        concepts = read_taxonomy(path, SETTINGS).concepts
    except InputError as error:
        assert error.path == path
    else:
        ids = {concept.id for concept in concepts}
        assert len(ids) == len(concepts) and all(c.name and set(c.parents) <= ids - {c.id} for c in concepts)
