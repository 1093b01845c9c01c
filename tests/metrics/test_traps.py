"""Small inputs on which other packages go wrong, through the library or a file."""

import re

import pytest

import textgauge as tg
from tests.support import shared

#: What the error or the warning of each case must say.
MESSAGES = {
    "references-transposed": "3 hypotheses but 1 reference list.*transposed",
    "null-hypothesis": "segment 2.*not a string",
    "no-segments": "no segments",
    "utf16-file-without-mark": "outputs.txt.*NUL.*UTF-16",
    "blank-last-line": "(?=.*3 lines)(?=.*has 2)(?=.*last line)(?=.*blank)",
    "bleu-chinese-default-tokenizer": "without spaces.*zh.*char",
    "nfd-against-nfc-warns": "different Unicode normal forms",
    "empty-reference": "reference is empty in segment 2",
    "blank-padding-cancels-brevity-penalty": "beside a non-empty one.*ignored",
    "rougelsum-without-sentence-breaks": "newline.*equals ROUGE-L",
    "bleu-under-four-words": "3-grams, 4-grams.*effective_order",
    "cider-one-segment": "segments.*document frequencies",
    "identical-systems-do-not-differ": "identical.*p-value is 1",
    "bertscore-over-512-tokens": "512-token limit.*segment 1.*cut",
    "bertscore-unknown-script": "Most tokens.*unknown.*segment 1",
}


def outcome(case, cli, write):
    """The score, and the error or the warnings."""
    options = dict(case["options"])
    file = options.pop("hypothesis_file", None)
    if file is not None:
        text = "\n".join(case["hypotheses"]) + "\n" * file.get("final_newline", True)
        outputs = write("outputs.txt", text.encode(file["encoding"]))
        references = write("references.txt", [group[0] for group in case["references"]])
        done = cli("score", outputs, "-r", references, "-m", case["metric"], "--format", "json")
        if "error" in case["expect"]:
            return None, done.refusal
        return done.json["systems"][0]["scores"][case["metric"]]["score"], done.err
    if "baseline" in options:
        systems = {"a": case["hypotheses"], "b": options["baseline"]}
        comparison = tg.evaluate(systems, case["references"], case["metric"]).compare()
        assert comparison.pair("a", "b", case["metric"]).p_value == 1
        return None, " ".join(comparison.warnings)
    arguments = case["hypotheses"], case["references"], tg.metric(case["metric"], **options)
    if "error" in case["expect"]:
        with pytest.raises(tg.InputError) as refusal:
            tg.score(*arguments)
        return None, str(refusal.value)
    scores = tg.score(*arguments)
    return scores[case["metric"]].score, " ".join(scores.warnings)


@pytest.mark.parametrize("case", shared.oracle("traps.jsonl"))
def test_trap(case, cli, write):
    score, message = outcome(case, cli, write)
    if "score" in case["expect"]:
        assert score == pytest.approx(case["expect"]["score"], abs=1e-4)
    else:
        assert re.search(MESSAGES[case["name"]], message), message
