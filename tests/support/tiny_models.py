"""Untrained models that read bytes, for tests of everything but a score's quality."""

import os
import tempfile
from functools import cached_property

SIZES = {"vocab_size": 257, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}


class ModelFolder(os.PathLike):
    """A folder that is made when its path is first needed."""

    def __init__(self, build):
        self._build = build

    def __fspath__(self):
        return self._folder.name

    @cached_property
    def _folder(self):
        import tokenizers
        import torch
        import transformers

        byte_level = tokenizers.pre_tokenizers.ByteLevel
        numbers = {token: i for i, token in enumerate(["<s>", *sorted(byte_level.alphabet())])}
        splitter = tokenizers.Tokenizer(tokenizers.models.BPE(numbers, []))
        splitter.pre_tokenizer = byte_level(add_prefix_space=False)
        splitter.decoder = tokenizers.decoders.ByteLevel()
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, bos_token="<s>")
        folder = tempfile.TemporaryDirectory()
        tokenizer.save_pretrained(folder.name)
        with torch.random.fork_rng(), torch.no_grad():
            torch.manual_seed(0)
            self._build(transformers, numbers).save_pretrained(folder.name)
        return folder


@ModelFolder
def UNDECIDED_JUDGE(transformers, numbers):
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    config = transformers.BertConfig(**SIZES, intermediate_size=8, id2label=labels)
    return transformers.BertForSequenceClassification(config)


@ModelFolder
def LANGUAGE_WITHOUT_Z(transformers, numbers):
    """A trained one would not do for the contract: it finds a repeated phrase most fluent."""
    marks = {"bos_token_id": 0, "eos_token_id": 0}
    model = transformers.GPTJForCausalLM(transformers.GPTJConfig(**SIZES, **marks, rotary_dim=4))
    model.lm_head.bias[numbers["z"]] = -10
    return model
