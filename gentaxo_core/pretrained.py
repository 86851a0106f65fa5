"""A pretrained model and its tokenizer, from the Hugging Face hub or a folder."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from gentaxo_core.errors import SettingsError
from gentaxo_core.files import digest, file_digest


def folder_digests(model: str) -> list[str]:
    """Of a folder's files. A hub's name has none."""
    return [file_digest(path) for path in sorted(Path(model).glob("*")) if path.is_file()]


def revision_of(model: str) -> str | None:
    """The hub's commit of the copy that is here, or a hash of a folder's files. None if it has not been downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        return digest(folder_digests(model))
    with suppress(ValueError):  # Not a hub's name.
        if isinstance(found := try_to_load_from_cache(model, "config.json"), str):
            return Path(found).parent.name
    return None


def load_pretrained(model: str, setting: str, writes: bool = False) -> tuple[Any, Any]:
    """The tokenizer, and an encoder or else a model that `writes` text for text."""
    from huggingface_hub import try_to_load_from_cache
    from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        # A model that is already here is not checked for updates, so its vectors stay the same from run to run.
        here = Path(model).is_dir() or isinstance(try_to_load_from_cache(model, "model.safetensors"), str)
        tokenizer = AutoTokenizer.from_pretrained(model, local_files_only=here)
        return tokenizer, (AutoModelForSeq2SeqLM if writes else AutoModel).from_pretrained(model, local_files_only=here)
    except (OSError, ValueError) as error:
        raise SettingsError(f"setting {setting}: can't load {model}: {str(error).splitlines()[0]}") from error
