"""A pretrained sentence encoder in ONNX form, whose embeddings a model may use beside the n-grams.

Only a fit that names an encoder downloads it. A stored model finds it on this machine, or fails.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import sparse

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError
from woodgrain._base.progress import say, tracked
from woodgrain._base.stored import Fields, checked_texts, form, require
from woodgrain.data.text.vocabulary import Vectors

FOLDER_VARIABLE = "WOODGRAIN_TEXT_ENCODER"
_GRAPH, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MOST_TOKENS, _MOST_CHARACTERS = 128, 4000  # of each text
_REMEMBERED = 2**17  # texts, which an analysis fits many times over


class SentenceEncoder:
    """A text's embedding is the mean of its tokens' vectors, scaled to unit length."""

    def __init__(self, graph: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        contents, options = graph.read_bytes(), onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.digest = sha256(contents + tokenizer.read_bytes()).hexdigest()
        self._session = onnxruntime.InferenceSession(contents, options)
        self._inputs = [own.name for own in self._session.get_inputs()]
        rules = tokenizers.Tokenizer.from_file(str(tokenizer))
        rules.padding, rules.truncation = None, tokenizers.Truncation(max_length=_MOST_TOKENS)
        self._tokenizer, self._one = rules.compile(), lru_cache(_REMEMBERED)(self._embedded)
        self.size = len(self._one("a"))

    def __call__(self, texts: Sequence[str]) -> Array:
        each = tracked("Encoding text", texts, len(texts))
        return np.array([self._one(text[:_MOST_CHARACTERS]) for text in each]).reshape(
            -1, self.size
        )

    def _embedded(self, text: str) -> Array:
        """One at a time, which is as quick on a CPU, and leaves no answer to its neighbours."""
        ids = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        ids = np.array([ids if len(ids) else [0]], np.int64)
        given = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(0)
        return mean / (np.linalg.norm(mean) or 1)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Weighted sums of a text's embedding: its principal directions, and then its scores."""

    encoder: str  # a folder, or a name on the Hugging Face hub
    digest: str
    centre: Array  # this and the next are in single precision
    weights: Array  # the embedding's dimensions × the sums
    scored: tuple[str, ...]  # as `TextModel.scored`

    def outputs(self, texts: Sequence[str]) -> Floats:
        encoder = sentence_encoder(os.environ.get(FOLDER_VARIABLE) or self.encoder, download=False)
        if encoder.digest != self.digest or encoder.size != len(self.centre):
            raise InputError(
                f"The text encoder at hand is not the {self.encoder!r} that the model learnt with. "
                f"Set {FOLDER_VARIABLE} to a folder that holds that version, or fit again."
            )
        return as_vectors(encoder(texts) - self.centre).sums(self.weights)


def as_vectors(embeddings: Array) -> Vectors:
    identity = sparse.eye_array(embeddings.shape[1], dtype=np.float32, format="csr")
    return Vectors(sparse.csr_array(embeddings), identity)


def sentence_encoder(name: str, download: bool) -> SentenceEncoder:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise InputError(
            'An encoder needs the text extra. In woodgrain\'s folder, run: pip install ".[text]"'
        )
    try:
        return _opened(*(_file(name, part, download) for part in (_GRAPH, _TOKENIZER)))
    except MemoryError:
        raise
    except Exception as error:  # three libraries, each with errors of its own
        remedy = (
            f"Name a folder, or a model on the Hugging Face hub, with {_GRAPH} and {_TOKENIZER}."
        )
        if not download:
            remedy = (
                f"Set {FOLDER_VARIABLE} to a folder that holds its {_GRAPH} and {_TOKENIZER}, or "
                "fetch those with `hf download`."
            )
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot open the text encoder {name!r}: {cause}. {remedy}") from error


_opened = lru_cache(2)(SentenceEncoder)


def _file(name: str, part: str, download: bool) -> Path:
    if Path(name).is_absolute():
        beside = Path(name, Path(part).name)
        return beside if beside.exists() else Path(name, part)
    if Path(name).is_dir():
        return _file(os.path.abspath(name), part, download)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, part), str):
        return Path(cached)
    if not download:
        raise FileNotFoundError("it is not on this machine")
    say(f"Downloading {part} of {name} from the Hugging Face hub.")
    return Path(hf_hub_download(name, part))


@form.register
def _form(embedding: Embedding, file: Fields) -> None:
    file.field("encoder", str)
    file.field("digest", str)
    size = len(file.array("centre", None, dtype=np.float32))
    count = file.array("weights", size, None, dtype=np.float32).shape[1]
    require(len(file.field("scored", checked_texts)) <= count, "a text lacks a score")
