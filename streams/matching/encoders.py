"""Finds a sentence model's files, and runs them with sentence-transformers or with onnxruntime."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from schemas.environment import MODEL
from streams.matching.embedding import Encoder, ModelUnavailable
from streams.matching.free_memory import return_free_memory
from streams.onnx import load_onnxruntime

Vectors = NDArray[np.float32]

_TORCH_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_DEFAULT_AS_ONNX = "Xenova/all-MiniLM-L6-v2"
_BATCH = 32

# By the names in a model's pooling file, old and new. Each takes (text, token, dimension), without padding.
_POOLINGS: dict[tuple[str, str], Callable[[Vectors], Vectors]] = {
    ("cls", "pooling_mode_cls_token"): lambda tokens: tokens[:, 0],
    ("max", "pooling_mode_max_tokens"): lambda tokens: tokens.max(axis=1),
    ("mean", "pooling_mode_mean_tokens"): lambda tokens: tokens.mean(axis=1),
    ("lasttoken", "pooling_mode_lasttoken"): lambda tokens: tokens[:, -1],
}


def load_encoder(name: str) -> tuple[str, Encoder]:
    """The runtime's name, and the model running on it."""
    name = _full_name(name)
    if find_spec("sentence_transformers") and (encoder := on_sentence_transformers(name)):
        return "sentence-transformers", encoder
    return "onnxruntime", on_onnxruntime(name)


def on_sentence_transformers(name: str) -> Encoder | None:
    """None for a model that is published only as ONNX."""
    # A copy that onnxruntime can use is reason enough to stay off the network.
    only_onnx = _at_hand(name, _ONNX_FILES) and not _at_hand(name, _TORCH_FILES)
    folder = None if only_onnx else _folder(name, _TORCH_FILES)
    if folder is None:
        return None
    import_module("torch").set_num_threads(1)
    import_module("transformers.utils.logging").disable_progress_bar()
    model = import_module("sentence_transformers").SentenceTransformer(str(folder), device="cpu", local_files_only=True)
    return lambda texts: np.asarray(model.encode(texts, prompt="", show_progress_bar=False), dtype=np.float32)


def on_onnxruntime(name: str) -> Encoder:
    folder = _folder(_DEFAULT_AS_ONNX if name == MODEL.default else name, _ONNX_FILES)
    if folder is None:
        raise ModelUnavailable(f"The text model {name} has no {_ONNX_FILES[0]}: install podmate[transformers].")
    # The default's ONNX copy lacks the file that gives its limit.
    tokenize = _tokenizer(folder, 256 if name == MODEL.default else None)
    pool = _pooling(name, folder)
    file = next(folder / file for file in _ONNX_FILES if (folder / file).is_file())
    session = (name == MODEL.default and _mapped_session(file)) or _session(file)
    inputs = [node.name for node in session.get_inputs()]
    output = session.get_outputs()[0].name

    def run(ids: NDArray[np.int64]) -> Vectors:
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, dtype=np.int64)[1],
        }
        states: Vectors = session.run([output], {key: feed[key] for key in inputs})[0]
        return states if states.ndim == 2 else pool(states)

    def encode(texts: list[str]) -> Vectors:
        # Only texts of one length share a batch, so no time is spent on padding.
        tokens = list(map(tokenize, texts))
        by_length = defaultdict(list)
        vectors: dict[int, Vectors] = {}
        for index, ids in enumerate(tokens):
            by_length[len(ids)].append(index)
        for indexes in by_length.values():
            for start in range(0, len(indexes), _BATCH):
                batch = indexes[start : start + _BATCH]
                vectors.update(zip(batch, run(np.array([tokens[i] for i in batch], dtype=np.int64)), strict=True))
        return np.array([vectors[index] for index in range(len(texts))], dtype=np.float32)

    return encode


def _session(file: Path, copy: Path | None = None) -> Any:
    """With `copy`, it only writes the model there, with the weights in a file of their own."""
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False
    if copy:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.optimized_model_filepath = str(copy)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights")
        options.add_session_config_entry("session.disable_prepacking", "1")
    return onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])


def _mapped_session(file: Path) -> Any:
    """Half the weights are a table of words, mostly unused. From a file of their own, those are never read in.

    None if there is no room or no right to write that beside the model.
    """
    # onnxruntime's errors have no base of their own.
    with suppress(Exception), TemporaryDirectory(dir=file.parent) as folder:
        _session(file, copy := Path(folder, "model.onnx"))
        # Or the second would be laid out in the first one's remains, and keep some of them.
        return_free_memory()
        return _session(copy)
    return None


def _tokenizer(folder: Path, longest: int | None) -> Callable[[str], list[int]]:
    limits = (
        _settings(folder / "tokenizer_config.json").get("model_max_length"),
        _settings(folder / "config.json").get("max_position_embeddings"),
    )
    longest = longest or _settings(folder / "sentence_bert_config.json").get("max_seq_length")
    longest = longest or int(min(filter(None, limits), default=512))
    # Set in the definition, because tokenizers 1.0 changed every method that would do it.
    definition = orjson.loads((folder / "tokenizer.json").read_bytes()) | {
        "padding": None,
        "truncation": {"direction": "Right", "max_length": min(longest, 8192), "strategy": "LongestFirst", "stride": 0},
    }
    tokenizer = import_module("tokenizers").Tokenizer.from_str(orjson.dumps(definition).decode())
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return lambda text: list(tokenizer.encode(text).ids)


def _pooling(name: str, folder: Path) -> Callable[[Vectors], Vectors]:
    """The mean, as in sentence-transformers, unless the model says otherwise."""
    steps = {step["type"].rpartition(".")[2]: step["path"] for step in _settings(folder / "modules.json")}
    settings = _settings(folder / steps.get("Pooling", "1_Pooling") / "config.json")
    modes = settings.get("pooling_mode") or [key for key, on in settings.items() if on is True and "_mode_" in key]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    pools = [pool for names, pool in _POOLINGS.items() if any(mode in names for mode in modes)]
    if len(pools) < len(modes) or steps.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise ModelUnavailable(f"The text model {name} has steps outside its ONNX file: install podmate[transformers].")
    return lambda tokens: np.concatenate([pool(tokens) for pool in pools], axis=1)


def _settings(file: Path) -> Any:
    return orjson.loads(file.read_bytes()) if file.is_file() else {}


def _full_name(name: str) -> str:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
        raise ModelUnavailable(f"{MODEL} names {name}, which is neither a folder nor a model on huggingface.co.")
    return name if "/" in name else f"sentence-transformers/{name}"


def _at_hand(name: str, weights: tuple[str, ...]) -> Path | None:
    """The model's folder on this machine, if it holds one of these files."""
    from huggingface_hub import try_to_load_from_cache

    for file in weights:
        path = Path(name, file) if Path(name).is_absolute() else try_to_load_from_cache(name, file)
        if isinstance(path, str | Path) and Path(path).is_file():
            return Path(path).parents[file.count("/")]
    return None


def _folder(name: str, weights: tuple[str, ...]) -> Path | None:
    if (folder := _at_hand(name, weights)) or Path(name).is_absolute():
        return folder
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    try:
        files = HfApi().list_repo_files(name)
        if (last := next((file for file in weights if file in files), None)) is None:
            return None
        # The file that `_at_hand` looks for comes last, so that a download cut short is never taken for a whole one.
        rest = [*_SMALL_FILES, f"{last}_data", f"*/{last}", *(["model-*.safetensors"] if "index" in last else [])]
        snapshot_download(name, allow_patterns=rest, ignore_patterns=[last])
        snapshot_download(name, allow_patterns=[last])
    except Exception as error:
        raise ModelUnavailable(f"Cannot download the text model {name}: {_cause(error)}.") from error
    return _at_hand(name, weights)


def _cause(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"the hub has no such model or refuses it ({status}), so check {MODEL}"
    detail = str(error).strip().partition("\n")[0][:150].rstrip(".") or type(error).__name__
    return f"{detail}; without a network, set {MODEL} to a folder that holds it"
