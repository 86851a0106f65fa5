"""When two names are the same, and the forms that a name takes in running text."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_TOKEN = re.compile(r"[^\s!-/:-@\[-`{-~]+|\S")
_LISTING = re.compile(r"\b(and|or)\b|&", re.IGNORECASE)
_SPELLINGS = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"(?<=\w\w[aeoy])sis\b", "se"),  # What `singular` makes of "mycoses".
        (r"(?<=\w)[ao]e(?=\w\w)|\boe", "e"),
        (r"(?<=\w{3})our(?=(al|s)?\b)", "or"),
        (r"(?<=\w{3}[iy])s(?=(e|ed|er|ing|ation)\b)", "z"),
        (r"sulph", "sulf"),
        (r"(?<=\w\w[tb])re\b", "er"),
    ]
]
_GREEK = {code: unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)}
_GREEK[ord("λ")] = "lambda"


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character not in "+#" and unicodedata.category(character)[0] not in "LNM":
            folded = " "
        else:
            lower = character.lower()[0]
            base = unicodedata.normalize("NFD", lower)[0]
            folded = base if base.isascii() else lower
        self[code] = folded
        return folded


_FOLDING = _Folding()


def tidy(text: str) -> str:
    """Composed characters and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Lower case, no Latin accents, a space for each punctuation mark. The length is kept, and so are offsets.

    `+` and `#` stay, since C, C++ and C# are three things.
    """
    return text.translate(_FOLDING)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents and punctuation."""
    return " ".join(fold(tidy(name)).split()) or name


def natural_order(name: str) -> str:
    """Undo an inversion: "Pneumonia, Necrotizing" gives "Necrotizing Pneumonia". A list stays as it is."""
    parts = [part.strip() for part in name.split(", ")]
    return name if len(parts) == 1 or _LISTING.search(parts[-1]) else " ".join(reversed(parts))


@lru_cache(maxsize=1 << 18)
def singular(word: str) -> str:
    """The singular of a lower-case English noun, by its ending."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "iruses", "atoes")) else word[:-1]


def plural(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + "es" if word.endswith(("s", "x", "ch", "sh", "ato")) else word + "s"


def stems(name: str) -> list[str]:
    """A name's words in natural order and in the singular. The last is its head."""
    return [singular(word) for word in name_key(natural_order(name)).split()] or [name]


def is_plural(name: str) -> bool:
    head = name_key(natural_order(name)).rpartition(" ")[2]
    return singular(head) != head


def variant_key(name: str) -> str:
    """Equal also across inversion, number, spacing, Greek letters and British spelling.

    "Home Nursing" is not "Nursing Homes".
    """
    return "".join(map(_american, stems(name)))


@lru_cache(maxsize=1 << 18)
def _american(word: str) -> str:
    word = word.translate(_GREEK)
    for pattern, american in _SPELLINGS:
        word = pattern.sub(american, word)
    return word


def is_abbreviation(name: str) -> bool:
    return " " not in name and 2 * sum(map(str.isupper, name)) >= max(3, sum(map(str.isalpha, name)))


def is_well_formed(name: str) -> bool:
    """No stutter, no stray mark at an end, no open bracket, and no joining word left hanging."""
    words = name_key(name).split()
    joins = {"and", "or", "of", "for", "with", "the", "in", "by", "from", "to", "on", "at"}
    return (
        name[0].isalnum()
        and (name[-1].isalnum() or name[-1] in ")]+#")
        and name.count("(") == name.count(")")
        and any(map(str.isalpha, name))
        and all(words.count(word) == 1 for word in words if len(word) > 3)
        and joins.isdisjoint([words[0], words[-1]])
    )


def written_forms(name: str) -> set[str]:
    """The folded strings that count as a mention: as written or in natural order, singular or plural."""
    written = tidy(name)
    folded = [fold(text).strip() for text in dict.fromkeys((written, natural_order(written)))]
    spaced = [" ".join(text.split()) or written for text in folded]
    forms, natural = {*folded, *spaced}, spaced[-1]
    front, space, head = natural.rpartition(" ")
    if len(head) > 3 and head.isalpha():
        forms.add(front + space + (plural(head) if singular(head) == head else singular(head)))
    return {form for form in forms if form}


def tokens(text: str) -> list[str]:
    """Lower-case words and punctuation marks, as the generator reads and writes them."""
    return _TOKEN.findall(text.lower())


def join_tokens(parts: list[str]) -> str:
    text = re.sub(r" ?([-/'.]) ?", r"\1", " ".join(parts))
    text = re.sub(r" (?=[,):;+#\]])|(?<=[(\[]) ", "", text)
    return re.sub(r"(?<=\d), (?=\d)", ",", text)
