"""Greedy and beam search against transformers' `generate`: the same outputs, and the speed."""

import logging
import os
from functools import partial

import torch
import transformers
from harness import arguments, best_time, print_table

import textgauge as tg
from textgauge.models.checkpoints import locate

TARGET = 0.9
NEW_TOKENS = 24
PENALTIES = {"length_penalty": 2.0, "repetition_penalty": 1.3, "no_repeat_ngram_size": 3}
#: Each spec, and transformers' options for it.
DECODERS = {
    "greedy": {},
    "beam:k=4": {"num_beams": 4},
    "beam:k=4," + ",".join(f"{k}={v:g}" for k, v in PENALTIES.items()): {
        "num_beams": 4,
        **PENALTIES,
    },
}


class Peer:
    """From texts to texts, in one padded batch."""

    def __init__(self, name):
        folder = locate(name).folder
        self.continues = not transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder
        kind = "AutoModelForCausalLM" if self.continues else "AutoModelForSeq2SeqLM"
        self.model = getattr(transformers, kind).from_pretrained(folder)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if self.continues:
            self.tokenizer.padding_side, self.tokenizer.pad_token = "left", self.tokenizer.eos_token

    def generate(self, texts, **options):
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        with torch.inference_mode():
            whole = self.model.generate(
                **batch, pad_token_id=self.tokenizer.pad_token_id, **options
            )
        new = whole[:, batch["input_ids"].shape[1] :] if self.continues else whole
        return self.tokenizer.batch_decode(new, skip_special_tokens=True)


def rows(name, texts, repeats):
    peer = Peer(name)
    peer.generate(texts[:1], max_new_tokens=2)  # neither side's loading is timed
    tg.generate(name, texts[:1], max_new_tokens=2, threads=1)
    for spec, options in DECODERS.items():
        by_peer = partial(peer.generate, max_new_tokens=NEW_TOKENS, **options)
        by_us = partial(tg.generate, name, decode=spec, max_new_tokens=NEW_TOKENS, threads=1)
        theirs, expected = best_time(partial(by_peer, texts), repeats)
        ours, found = best_time(partial(by_us, texts), repeats)
        differing = [t for t, a, b in zip(texts, found.texts, expected, strict=True) if a != b]
        same = f"{len(texts) - len(differing)} of {len(texts)}"
        if differing:  # rounding decides a near tie, and changes with the batch
            alone = sum(by_us([text]).texts == by_peer([text]) for text in differing)
            same += f", and {alone} more when decoded alone"
        yield name, spec, same, f"{ours:.1f} s", f"{theirs / ours:.2f}x (target {TARGET}x)"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--inputs", type=int, default=8, help="for each model")
    parser.add_argument("--repeats", type=int, default=2)
    given = parser.parse_args()
    os.environ["TEXTGAUGE_RESUME_MB"] = "0"
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("textgauge").setLevel(logging.ERROR)  # the outputs are meant to be cut
    path = given.data / "wmt22-de-en" / "references" / "generaltest2022.de-en.ref.A.en"
    lines = path.read_text("utf-8").splitlines()[: given.inputs]
    inputs = {
        "distilbert/distilgpt2": [" ".join(s.split()[: 3 + i % 6]) for i, s in enumerate(lines)],
        "google-t5/t5-small": [f"translate English to German: {line}" for line in lines],
    }
    table = [row for name, texts in inputs.items() for row in rows(name, texts, given.repeats)]
    print_table(["Model", "Decoder", "Same text", "textgauge", "Against transformers"], table)


if __name__ == "__main__":
    main()
