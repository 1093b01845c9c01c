"""Tiny encoders with random weights, saved as a user's own model would be."""

import string

import pytest

SMALL = "distilbert/distilbert-base-uncased"
_WORDS = "the a cat dog sat on mat rug rain fell boat sailed ##s ##ing"
_PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, *".,!$<>"]
_PIECES += [f"##{letter}" for letter in string.ascii_lowercase] + _WORDS.split()
_BERT = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}
_SIZES = {
    "t5": {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_heads": 2},
    "xlnet": {"d_model": 16, "n_head": 2, "d_head": 8, "d_inner": 32},
    "bart": {"d_model": 16, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32},
    "albert": _BERT | {"embedding_size": 8},
}


def tiny(folder, kind="bert", *, seed=0, limit=32, depth=6):
    """Saves one in the folder, and returns the whole model."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    vocabulary = {piece: i for i, piece in enumerate(dict.fromkeys(_PIECES))}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=limit).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(vocabulary),
        pad_token_id=0,
        num_hidden_layers=depth,
        **_SIZES.get(kind, _BERT),
    )
    torch.manual_seed(seed)
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    model.save_pretrained(folder)
    return model
