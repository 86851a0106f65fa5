"""The sizes of the models, and how they are trained."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gentaxo_core.settings.section import Section

Dropout = Annotated[float, Field(ge=0, lt=1)]
BETTER_ENCODER, QUICK_ENCODER = "sentence-transformers/all-mpnet-base-v2", "sentence-transformers/all-MiniLM-L6-v2"
MOST_FOR_BETTER_ENCODER = 3000


class VectorSettings(Section):
    model: str = "auto"
    """The pretrained text encoder: a Hugging Face name or a folder. `auto` picks one by the taxonomy's size."""
    max_tokens: Annotated[int, Field(ge=8, le=512)] = 48
    """How much of a name and its definition the encoder reads."""

    def for_size(self, concepts: float) -> VectorSettings:
        """With `auto` settled. The better encoder is six times slower, which only a small taxonomy can afford."""
        chosen = BETTER_ENCODER if concepts <= MOST_FOR_BETTER_ENCODER else QUICK_ENCODER
        return self.model_copy(update={"model": chosen}) if self.model == "auto" else self


class Training(Section):
    epochs: PositiveInt
    """The most passes over the examples."""
    max_steps: PositiveInt
    """The most batches. It bounds the time on a large taxonomy."""
    batch_size: PositiveInt
    """Examples in a batch."""
    optimizer: Literal["adam", "amsgrad", "sgd"] = "adam"
    """`adam` decays linearly, `amsgrad` is constant, and `sgd` has momentum and warm restarts."""
    learning_rate: PositiveFloat
    """The highest learning rate."""
    patience: PositiveInt = 5
    """Stop after this many epochs with no gain on held-out concepts."""


class EncoderSettings(Section):
    kind: Literal["gru", "transformer", "bert"] = "gru"
    """The sequence encoder: a BiGRU, a Transformer, or a pretrained BERT."""
    bert: str = "allenai/scibert_scivocab_uncased"
    """That BERT: a Hugging Face name or a folder."""
    width: PositiveInt = 128
    """The width of word embeddings, and of the BiGRU in both directions together."""
    layers: PositiveInt = 1
    """Layers of the BiGRU or the Transformer."""
    dropout: Dropout = 0.4
    """Dropout in the sequence encoder and the decoder."""
    min_word_count: PositiveInt = 3
    """A word that is in fewer names than this can be copied, but not generated."""
    corpus_words: NonNegativeInt = 4000
    """How many frequent corpus words join the vocabulary."""
    short_templates: bool = True
    """Read a phrase such as "is a sibling of" as one token."""


class PretrainingSettings(Training):
    enabled: bool = True
    """Pre-train the sequence encoder on masked concept tokens, if there is a corpus."""
    window: PositiveInt = 8
    """Tokens read on each side of the masked one."""
    epochs: PositiveInt = 3
    max_steps: PositiveInt = 400
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.005


class ContextSettings(Section):
    sentences: Literal["one-hop", "siblings", "two-hops", "three-hops"] = "siblings"
    """The relatives that get a sentence. Each choice adds to the one before: `two-hops` has grandparents too."""
    relatives: PositiveInt = 14
    """The most parents, children and siblings, each, that a position is described by."""
    hops: Annotated[int, Field(ge=1, le=3)] = 2
    """How far the top-down and bottom-up subgraphs reach."""
    directed: bool = True
    """Messages go only toward the position."""
    fan_out: PositiveInt = 4
    """The most neighbours followed from each concept after the first hop."""
    r_neg: NonNegativeFloat = 0.15
    """Invalid positions for each valid one."""
    thinned_copies: NonNegativeInt = 3
    """Copies of the taxonomy, each with a quarter of it removed, that give further training positions."""


class GeneratorSettings(Training):
    graph_layer: Literal["transformer", "gat", "gcn", "sage"] = "transformer"
    """The layer of the two graph encoders."""
    graph_width: Annotated[int, Field(gt=0, multiple_of=4)] = 64
    """The width of the graph encoders."""
    fusion: Literal["concatenation", "mean", "max", "attention", "sentences", "graphs"] = "concatenation"
    """How the states of the sentences and the subgraphs are fused. The last two use that one alone."""
    pretrained_nodes: bool = True
    """Give the graph encoders pretrained vectors, besides word embeddings."""
    copying: bool = True
    """Let the decoder copy words from the names of the position's relatives."""
    name_weight: PositiveFloat = 2.0
    """The weight of the name's loss beside the validity loss: the paper's λ."""
    epochs: PositiveInt = 30
    max_steps: PositiveInt = 1500
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.004


class TaxoExpanSettings(Training):
    width: PositiveInt = 64
    """The width of each head of the first layer."""
    heads: PositiveInt = 4
    """Heads of the first layer."""
    output_width: PositiveInt = 192
    """The width of the second layer."""
    role_width: PositiveInt = 16
    """The width of the embedding of a node's role."""
    children: PositiveInt = 16
    """The most children in an ego-net."""
    negatives: PositiveInt = 127
    """Wrong anchors for each query."""
    dropout: Dropout = 0.1
    """Dropout on each layer's input."""
    epochs: PositiveInt = 20
    max_steps: PositiveInt = 500
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.004


class AbstractorSettings(Training):
    enabled: bool = True
    """Let `name` fine-tune a pretrained model to name a concept from its children."""
    model: str = "google/flan-t5-small"
    """That model, of the T5 family: a Hugging Face name or a folder."""
    beam: PositiveInt = 6
    """How many names it keeps while it writes."""
    epochs: PositiveInt = 3
    max_steps: PositiveInt = 400
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 0.0008
