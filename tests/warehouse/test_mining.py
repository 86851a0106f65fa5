import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentaxo_core.errors import SettingsError
from gentaxo_core.names import fold, written_forms
from gentaxo_core.settings.completion import PhraseSettings, SentenceSettings
from gentaxo_core.settings.corpus import CorpusSettings
from gentaxo_core.taxonomy import Concept
from warehouse import phrase_counts, shards, workers
from warehouse.corpus import Corpus
from warehouse.ingest import ingest
from warehouse.matcher import Matcher
from warehouse.mentions import count_by_year, find_passages, read_firsts, sample_mentions, store_mentions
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

    def build(*files, home="store"):
        store, paths = Store(tmp_path / home), []
        for documents in files:
            paths.append(tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl")
            records = (
                {"pmid": key, "title": "", "abstract": text, "year": 2000 + int(key) % 2}
                for key, text in documents.items()
            )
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
    assert split_sentences(pa.array(texts), SentenceSettings()).to_pylist() == expected


def test_a_named_pipeline_is_used(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer", config={"punct_chars": [";"]})
    pipeline.to_disk(tmp_path)
    assert split_sentences(pa.array(["One. Two; three"]), SentenceSettings(pipeline=str(tmp_path))).to_pylist() == [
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


def mentions(names, texts):
    sentences = pa.record_batch(
        {"line": range(len(texts)), "row": range(len(texts)), "text": pa.array(texts, pa.string())}
    )
    found = Matcher([Concept("", name) for name in names]).find(sentences).select(["line", "concept", "start", "end"])
    return sorted(zip(*found.to_pydict().values(), strict=True))


def test_nested_and_repeated_names_all_count_but_none_crosses_sentences():
    found = mentions(["olive oil", "oil"], ["olive oil oil olive", "oil"])
    assert found == [(0, 0, 0, 9), (0, 1, 6, 9), (0, 1, 10, 13), (1, 1, 0, 3)]


@given(
    st.lists(st.text("aé虎 ,-", min_size=1, max_size=5), max_size=4),
    st.lists(st.text("aAé虎 ,.", max_size=12), max_size=4),
)
def test_the_trie_finds_what_a_plain_search_finds(names, texts):
    expected = [
        (line, number, start, start + len(form))
        for line, text in enumerate(texts)
        for number, name in enumerate(names)
        for form in written_forms(name)
        for start in range(len(text))
        if f" {fold(text)} ".startswith(f" {form} ", start)
    ]
    assert mentions(names, texts) == sorted(expected)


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
    phrases = {row["text"]: row for row in count_phrases(text, PhraseSettings())[0].to_pylist()}
    assert set(phrases) == {"rice vinegar", "non-stick pan"}
    habits = {name: phrases["rice vinegar"][name] for name in ("documents", "alone", "plural", "abbreviated", "listed")}
    assert habits == {"documents": 2, "alone": 1, "plural": 0.5, "abbreviated": 0.5, "listed": 0.5}


def test_abbreviations_are_found_with_their_long_forms(text_of):
    defined = "We measured the tumor necrosis factor (TNF) in mice (Table 1) from Oslo (USA)."
    phrases, _ = count_phrases(text_of({"1": defined, "2": f"Again. {defined}"}), PhraseSettings())
    defined = {row["text"]: (row["short"], row["long"]) for row in phrases.to_pylist() if row["short"] or row["long"]}
    assert defined == {"TNF": (None, "tumornecrosefactor"), "tumor necrosis factor": ("tnf", None)}


def test_spellings_of_a_phrase_count_as_one(text_of):
    spellings = ["tumour cells", "tumor cell", "tumor-cell", "tumour cell", "tumor cell"]
    phrases, _ = count_phrases(text_of({str(n): f"Of the {s}." for n, s in enumerate(spellings, 1)}), PhraseSettings())
    assert [(row["key"], row["documents"]) for row in phrases.to_pylist()] == [("tumorcell", 5)]


def test_only_the_commonest_phrases_are_kept(text_of):
    text = text_of({"1": "Rye, oats and spelt.", "2": "Rye, oats and spelt.", "3": "Rye or oats.", "4": "Rye."})
    assert count_phrases(text, PhraseSettings(max_phrases=2))[0]["key"].to_pylist() == ["rye", "oat"]


def test_an_update_costs_only_its_own_shards_and_equals_a_run_from_nothing(text_of, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ROWS", 4)
    first = {str(n): f"The sea salt (SS) is in the dish {n}. It has no pepper." for n in range(1, 13)}
    update = {"2": "Of the rock salt.", "7": "It is the rock salt.", "13": "The sea salt is in the rock salt."}
    concepts = [Concept("", name) for name in ("salt", "sea salt", "pepper")]

    def mined(text):
        sample = sample_mentions(text, read_firsts(store_mentions(text, concepts)), len(concepts), 3, 0)
        return sample, count_phrases(text, PhraseSettings())[0], count_by_year(text, concepts)

    def stored():
        return [len(list((tmp_path / "store" / kind).glob("*/result.json"))) for kind in ("sentences", "mentions")]

    mined(text_of(first))
    assert stored() == [3, 3]
    updated = mined(text := text_of(first, update))
    assert stored() == [4, 4] and updated == mined(text_of(first | update, home="fresh"))
    assert updated[2][2] == {2000: 5, 2001: 5}
    store_mentions(text, concepts[:1])
    assert stored() == [4, 8]


def test_stored_sums_change_nothing_and_an_update_builds_on_them(text_of, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ROWS", 2)
    first = {
        str(n): f"Sea salt is in dish {n}. It has {'no' if n < 9 else 'the sea salts,'} pepper." for n in range(1, 19)
    }
    update = {"2": "Of the rock salt.", "5": "A pan.", "6": "A pan.", "19": "The rock salt (RS).", "20": "Rock salt."}
    more = {str(n): "It is the rock salt." for n in range(21, 27)}
    corpora = [[first], [first, more], [first, more, update]]
    plain = [count_phrases(text_of(*files, home="plain"), PhraseSettings())[0] for files in corpora]
    for name, value in {"MOST_SUMMED": 6, "SUMMED_STEP": 2, "ROWS_PER_RANGE": 20}.items():
        monkeypatch.setattr(phrase_counts, name, value)
    stored = []
    for files, expected in zip(corpora, plain, strict=True):
        assert count_phrases(text_of(*files), PhraseSettings())[0] == expected
        stored.append(len(list((tmp_path / "store" / "phrase-sums").glob("*/result.json"))))
    assert stored[:2] == [2, 3] and {"sea salts", "rock salt"} <= set(plain[2]["text"].to_pylist())


def test_processes_and_threads_give_what_one_process_gives(text_of, monkeypatch):
    files = [{str(10 * file + n): f"The sea salt is in dish {n}." for n in range(1, 9)} for file in range(3)]

    def mined(home):
        text = text_of(*files, home=home)
        return find_passages(text, 5, 0, [Concept("", "salt")]), count_phrases(text, PhraseSettings())[0]

    alone = mined("alone")
    monkeypatch.setattr(workers, "FEWEST_BYTES_SPREAD", 1)
    assert mined("spread") == alone


def test_a_few_names_are_found_just_as_they_are_among_many(text_of):
    text = text_of({"1": "We wrote C++ and C. Sjögren's syndromes vary.", "2": "Nothing here."}, {"3": "Nor here."})
    few = [Concept(name, name) for name in ("C++", "Syndrome, Sjogren's", "(*)", "\\")]
    many = [*few, *(Concept(str(number), f"absent {number}") for number in range(200))]
    assert spans(find_passages(text, 5, 0, few)) == spans(find_passages(text, 5, 0, many))
    assert spans(find_passages(text, 5, 0, few)) == [(0, "C++"), (1, "Sjögren's syndromes")]
