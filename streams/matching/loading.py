"""Loads the text model that the settings name."""

from collections.abc import Mapping

from schemas.environment import MODEL
from streams.matching.embedding import Embedder, ModelUnavailable


def load_embedder(environ: Mapping[str, str]) -> Embedder:
    """Blocks. Downloads the model the first time, and after that does not use the network."""
    name = MODEL.read(environ)
    if name.lower() == "none":
        raise ModelUnavailable(f"The text model is switched off by {MODEL}=none.")
    try:
        from streams.matching.encoders import load_encoder

        return Embedder(name, *load_encoder(name))
    except ModelUnavailable:
        raise
    except ModuleNotFoundError as error:
        raise ModelUnavailable(f"The text model needs {error.name}: install podmate[server].") from error
    except Exception as error:
        # The hub, the tokenizer and onnxruntime all raise kinds of their own, and some a bare Exception.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise ModelUnavailable(f"Cannot load the text model {name}: {cause}.") from error
