import json

import pyarrow.parquet as pq
import pytest

from gentaxo_core.errors import SettingsError
from gentaxo_core.settings.completion import PhraseSettings, SentenceSettings
from gentaxo_core.settings.corpus import CorpusSettings
from gentaxo_core.taxonomy import Concept
from warehouse.abbreviations import find_abbreviations
from warehouse.corpus import Corpus
from warehouse.ingest import ingest
from warehouse.mentions import Matcher, find_passages
from warehouse.phrases import count_phrases
from warehouse.sentences import load_pipeline, split_sentences
from warehouse.sources import find_sources
from warehouse.store import Store
from warehouse.text import Text

HARD = [
    "Dr. Lee grew E. coli (e.g. at 37.5 C). It died! Why? Nobody knows.",
    'She said "stop." Then (at 5 p.m.) we left. See Fig. 2 for more.',
    "No mark at all",
]


@pytest.fixture
def text_of(tmp_path):
    """Ingest files, each a {id: abstract}."""

    def build(*files):
        store, paths = Store(tmp_path / "store"), []
        for documents in files:
            paths.append(tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl")
            records = ({"pmid": key, "title": "", "abstract": text} for key, text in documents.items())
            paths[-1].write_text("".join(json.dumps(record) + "\n" for record in records))
        sources = find_sources(paths)
        result = store.get("corpus", paths[0].stem, lambda folder: ingest(sources, CorpusSettings(), store, folder))
        return Text(Corpus.open(result.folder, store), store, SentenceSettings())

    return build


def spans(passages):
    return [(row["concept"], row["sentence"][row["start"] : row["end"]]) for row in passages.to_pylist()]


def test_sentences_are_those_of_spacy(example):
    texts = HARD + [json.loads(line)["abstract"] for line in (example / "corpus.jsonl").read_text().splitlines()]
    expected = [[sentence.text for sentence in document.sents] for document in load_pipeline(None).pipe(texts)]
    assert list(split_sentences(texts, SentenceSettings())) == expected


def test_a_named_pipeline_is_used(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer", config={"punct_chars": [";"]})
    pipeline.to_disk(tmp_path)
    assert list(split_sentences(["One. Two; three"], SentenceSettings(pipeline=str(tmp_path)))) == [
        ["One. Two;", "three"]
    ]
    with pytest.raises(SettingsError, match="no_such_pipeline"):
        load_pipeline("no_such_pipeline")


@pytest.mark.parametrize(
    ("concept", "sentence", "found"),
    [
        (Concept("", "Pneumonia, Necrotizing"), "Severe necrotizing pneumonia.", "necrotizing pneumonia"),
        (Concept("", "Pneumonia, Necrotizing"), "See Pneumonia, necrotizing.", "Pneumonia, necrotizing"),
        (Concept("", "Sjogren's Syndrome"), "İn 😀 Sjögren’s syndrome, eyes dry.", "Sjögren’s syndrome"),
        (Concept("", "T-Lymphocytes"), "A T  lymphocyte.", "T lymphocyte"),
        (Concept("", "Neoplasms", synonyms=("Cancer",)), "Two cancers", "cancers"),
        (Concept("", "Ear"), "We hear early.", None),
        (Concept("", "Breast Cancer"), "In the breast, cancer is common.", None),
    ],
)
def test_mentions_and_their_offsets(text_of, concept, sentence, found):
    assert spans(find_passages(text_of({"1": sentence}), 5, 0, [concept])) == ([(0, found)] if found else [])


def test_nested_and_repeated_names_all_count_but_none_crosses_sentences():
    found = Matcher([Concept("", "olive oil"), Concept("", "oil")]).find(["olive oil oil olive", "oil"])
    mentions = sorted(zip(found["sentence"], found["concept"], found["start"], strict=True))
    assert mentions == [(0, 0, 0), (0, 1, 6), (0, 1, 10), (1, 1, 0)]


def test_the_sample_is_capped_seeded_and_independent_of_shards(text_of):
    documents = {str(number): f"Salt in dish {number}. More salt." for number in range(1, 41)}
    halves = dict(list(documents.items())[:15]), dict(list(documents.items())[15:])
    whole, salt = text_of(documents), [Concept("", "salt")]
    sample = find_passages(whole, 5, 0, salt)
    assert sample["documents"].to_pylist() == [40] * 5 and len(sample["document_id"].unique()) == 5
    assert find_passages(text_of(*halves), 5, 0, salt) == sample != find_passages(whole, 5, 1, salt)


def test_a_revised_document_counts_only_as_revised(text_of):
    text = text_of({"1": "Old salt.", "2": "Pepper."}, {"1": "New salt."})
    assert find_passages(text, 5, 0, [Concept("", "salt")])["sentence"].to_pylist() == ["New salt."]


def test_phrases_are_counted_with_their_habits(text_of):
    text = text_of(
        {"1": "Rice vinegars (RV) are in the non-stick pan.", "2": "Of the rice vinegar, half is in a non-stick pan."}
    )
    phrases = {row["text"]: row for row in count_phrases(text, PhraseSettings()).to_pylist()}
    assert set(phrases) == {"rice vinegar", "non-stick pan"}
    habits = {name: phrases["rice vinegar"][name] for name in ("documents", "alone", "plural", "abbreviated", "listed")}
    assert habits == {"documents": 2, "alone": 1, "plural": 0.5, "abbreviated": 0.5, "listed": 0.5}
    assert pq.read_metadata(text.paths[0]).num_rows == 2


def test_abbreviations_are_found_with_their_long_forms(text_of):
    defined = "We measured tumor necrosis factor (TNF) in mice (Table 1) from Oslo (USA)."
    found = find_abbreviations(text_of({"1": defined, "2": f"Again. {defined}"}))
    assert found == {("TNF", "tumor necrosis factor"): 2}


def test_a_few_names_are_found_just_as_they_are_among_many(text_of):
    text = text_of({"1": "We wrote C++ and C. Sjögren's syndromes vary.", "2": "Nothing here."}, {"3": "Nor here."})
    few = [Concept(name, name) for name in ("C++", "Syndrome, Sjogren's", "(*)", "\\")]
    many = [*few, *(Concept(str(number), f"absent {number}") for number in range(200))]
    assert spans(find_passages(text, 5, 0, few)) == spans(find_passages(text, 5, 0, many))
    assert spans(find_passages(text, 5, 0, few)) == [(0, "C++"), (1, "Sjögren's syndromes")]
