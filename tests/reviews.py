"""Small model-written runs for the curator's side, made without training anything."""

from gentaxo_core.publishing.review import Choice, Entry, Node, Review, key_of
from warehouse.runs import REVIEW, Run

HOSTILE = ["<script>document.title='run'</script>", "=SUM(A1)", 'O\'Brien "x"', "Sjögren"]
EXISTING = {"food": [], "oil": ["food"], "sauce": ["food"], "olive oil": ["oil"], "soy sauce": ["sauce"]}
PROPOSED = {"nut oil": ["oil"], "walnut oil": ["nut oil"], "hot sauce": ["sauce"], "fruit oil": ["oil"]}
TABLE = "id\tname\tparents\n" + "".join(
    f"F{number}\t{name}\t{'|'.join(f'F{list(EXISTING).index(parent)}' for parent in parents)}\n"
    for number, (name, parents) in enumerate(EXISTING.items())
)


def review_of(proposed=PROPOSED):
    """The first proposal is the most confident. `fruit oil` takes `olive oil`, and `hot sauce` is in no document."""
    parents = EXISTING | proposed | ({"olive oil": ["fruit oil"]} if "fruit oil" in proposed else {})
    numbers = {name: number for number, name in enumerate(parents)}
    concepts = [
        Node(f"F{numbers[name]}" if name in EXISTING else f"new-{numbers[name]}", name, tuple(map(numbers.get, above)))
        for name, above in parents.items()
    ]
    entries = [
        Entry(
            node=numbers[name],
            key=key_of(name),
            sense="",
            origin="extracted" if (seen := name != "hot sauce") else "generated",
            iteration=1 + place % 2,
            confidence=0.9 - 0.8 * place / len(proposed),
            relevance=0.8 if seen else 0.1,
            definition="",
            documents=3 + place if seen else 0,
            years={2020: 1, 2024: 2} if seen else {},
            quotations=[("PMID:7", "We pressed ", name, " by hand.")] * seen,
            siblings=[],
            other_parents=[(0, 0.1)],
            resembles=None,
            modelled_on="",
            is_new=place > 0,
        )
        for place, name in enumerate(proposed)
    ]
    rest = {"summary": {"Taxonomy": HOSTILE[0]}, "notes": HOSTILE, "cut_off": 0.1, "dropped": HOSTILE}
    return Review(project="food", concepts=concepts, existing=len(EXISTING), entries=entries, **rest)


def verdict(review, proposed, decision, **choice):
    return review.verdict(review.by_key[key_of(proposed)], Choice(decision=decision, **choice), "Ada", "run")


def store_run(job, review):
    job.runs.save(
        run := Run(kind="refresh", project=review.project, state="finished", job={"taxonomy": "t.tsv", "corpus": []})
    )
    (job.runs.folder(run) / REVIEW).write(review.model_dump_json().encode())
    return run
