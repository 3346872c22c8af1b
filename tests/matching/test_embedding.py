"""The model's cache, its setting, and its two runtimes."""

import numpy as np
import pytest

from schemas.environment import MODEL
from streams.matching.embedding import Embedder, ModelUnavailable
from streams.matching.encoders import on_onnxruntime, on_sentence_transformers
from streams.matching.loading import load_embedder

TEXTS = [
    "Add rate limiting to the public API",
    "Throttle requests",
    "livekit agents entrypoint",
    "Añadir paginación",
    "修复登录页面 🤝",
    "",
    "A text past the model's limit of tokens. " * 100,
]


def counting(capacity):
    asked = []

    def encode(texts):
        asked.extend(texts)
        return np.array([[len(text), 1] for text in texts], dtype=np.float32)

    embedder = Embedder("lengths", "numpy", encode, capacity)
    asked.clear()
    return embedder, asked


def test_each_distinct_text_is_embedded_once():
    embedder, asked = counting(10)
    embedder.similarities("a", ["bb", "a", "bb"]), embedder.similarities("bb", ["a", "ccc"])
    assert asked == ["a", "bb", "ccc"]


def test_more_texts_than_the_cache_holds_get_the_same_scores():
    others = ["x" * length for length in range(9)]
    small, large = counting(2)[0], counting(20)[0]
    assert small.similarities("abc", others) == pytest.approx(large.similarities("abc", others))


def test_the_model_knows_a_rewording_from_a_stranger_and_takes_any_text(model):
    near, far, _ = model.similarities("Reset a password", ["Recover my login", "Draw a pie chart", "bad \udcff.py"])
    assert near > far + 0.3


@pytest.mark.parametrize(("name", "cause"), [("none", "switched off"), ("./nowhere", "neither a folder nor a model")])
def test_a_setting_that_gives_no_model_says_why(name, cause):
    with pytest.raises(ModelUnavailable, match=cause):
        load_embedder({"PODMATE_MODEL": name})


def test_a_folder_with_a_broken_model_says_why(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"not a model")
    with pytest.raises(ModelUnavailable, match=r"tokenizer\.json"):
        load_embedder({"PODMATE_MODEL": str(tmp_path)})


def test_both_runtimes_give_the_same_scores():
    pytest.importorskip("sentence_transformers", reason="needs the transformers extra")
    torch = Embedder(MODEL.default, "sentence-transformers", on_sentence_transformers(MODEL.default))
    onnx = Embedder(MODEL.default, "onnxruntime", on_onnxruntime(MODEL.default))
    for text in TEXTS:
        assert onnx.similarities(text, TEXTS) == pytest.approx(torch.similarities(text, TEXTS), abs=1e-4)
    assert load_embedder({}).runtime == "sentence-transformers"
