"""Small, sound files of each format. Those of the stored formats are the tests' fixtures."""

import gzip
import hashlib
import struct
import zlib
from io import BytesIO
from pathlib import Path

import openpyxl

from fuzz.archives import unpack
from textgauge.io.fasttext import MAGIC

_TESTS = Path(__file__).parents[1] / "tests"


def _texts(*texts: str) -> list[bytes]:
    return [text.encode() for text in texts]


def _fixture(name: str) -> bytes:
    return (_TESTS / name).read_bytes()


def _workbook() -> bytes:
    book, file = openpyxl.Workbook(), BytesIO()
    for row in (["id", "hypothesis", "reference"], [1, "Rain fell.", "It rained."], [2, 0.5, True]):
        book.active.append(row)
    book.save(file)
    return unpack(file.getvalue(), without=("xl/theme", "docProps"))


def _fasttext() -> bytes:
    """One word and three buckets, of two dimensions."""
    settings = struct.pack("<13i8x", 12, 2, 5, 5, 1, 5, 1, 2, 2, 3, 2, 3, 100)
    dictionary = struct.pack("<3i8xq", 1, 1, 0, -1) + b"cat\0" + bytes(9)
    return MAGIC + settings + dictionary + struct.pack("<?qq8f", False, 4, 2, *range(8))


def _cache_entry() -> bytes:
    body = struct.pack("<2Q", *map(len, CACHED_PARTS)) + b"".join(CACHED_PARTS)
    return b"tgcache1" + struct.pack("<II", zlib.crc32(body, 2), 2) + body


TEXT = [
    *_texts("Rain fell.\r\n\n<t> Wind rose . </t>\n", "hypothesis,reference\nRain,Snow\n"),
    "Él llegó.\n".encode("utf-16"),
    gzip.compress(b"caf\xe9\n", mtime=0),
]
JSON = _texts(
    '{"data": [{"id": 1, "output": "Rain", "references": ["Snow", null], "mr": "name[Mill]"}]}',
    '{"hypothesis": ["a", "b"], "reference": ["c", "d"]}',
    '{"hypothesis": {"0": "a", "1": "b"}, "reference": {"0": "c", "1": "d"}}',
    '{"columns": ["output", "target"], "index": [0], "data": [["a", "b"]]}',
    '{"annotations": [{"image_id": 7, "caption": "A dog."}], "images": [{"id": 7}]}',
    '{"7": "Rain", "8": "Snow"}',
)
RATED_RECORDS = _texts(
    '{"id": "7", "system": "a", "hypothesis": "Rain fell.", "references": ["It rained."], '
    '"raters": ["x", "y"], "ratings": {"fluency": [4, 5], "sense": {"x": 1}}}\n'
    '{"id": "7", "system": "b", "hypothesis": "Rain.", "references": ["It rained."], '
    '"ratings": {"fluency": 2.5}, "released_scores": {"bleu": 0.5}}\n',
    '{"id": 1, "system": "a", "hypothesis": "Rain.", "units": ["It rained.", "It was cold."], '
    '"unit_weights": [2, 1], "unit_labels": [1, [0, 1, 0]]}\n',
    '{"id": 1, "model_id": "a", "decoded": "Rain.", "expert_annotations": [{"fluency": 4}]}\n',
)
JSON_LINES = RATED_RECORDS + _texts(
    '{"output": "Rain", "table": [["sky", "wet"]], "context": ["Hi"], "doc": "d", "lp": "de-en"}\n',
    '"Rain"\n"Snow"\n',
)
CSV = _texts(
    'id,system,hypothesis,references\n1,a,"Rain, ""he"" said","[\'Snow\', \'Hail\']"\n',
    "sep=;\nA title\nmr;output;ref1;ref2\nname[Mill], area[town];Rain;Snow;NA\n",
    "hypothesis\treference\tdoc\n'Rain'\t\"Snow\t1\nHail\tSleet\t2\n",
)
XML = _texts(
    '<?xml version="1.0" encoding="utf-8"?><dataset><doc id="d"><src lang="de"><p><seg id="1">Regen'
    '</seg></p></src><ref translator="A"><p><seg id="1">Rain &amp; snow</seg></p></ref></doc>'
    "</dataset>",
    '<mteval><refset refid="A"><doc docid="d"><seg id="1">Rain</seg></doc></refset></mteval>',
    '<benchmark><entries><entry eid="Id1" category="Town"><modifiedtripleset><mtriple>Ada | born | '
    'London</mtriple></modifiedtripleset><lex lang="en">Ada was born.</lex></entry></entries>'
    "</benchmark>",
)
SGML = _texts('<refset>\n<doc sysid="r" docid=d>\n<seg id="1">R & D &#233;</seg>\n</doc></refset>')
WORKBOOKS = [_workbook()]
TABLES = _texts(
    "name[The Mill], rating[5 out of 5]",
    "name_1:ada\tname_2:king\timage:<none>",
    "ada|||born in|||london\tname|||ada",
    '[["name", "The Mill"], ["Ada", "born", 1815]]',
    '{"name": "The Mill", "food": ["fish"]}',
)
SPECS = _texts(
    "bleu:order=2,weights=0.5,0.5,tokenize=char,chrf++",
    "chrf:char_order=6,word_order=2,beta=1,lowercase=false,v=1",
    "ter:normalized=true,rougeSU:skip=4,stem=true,nist:order=5",
    "meteor:alpha=0.9,parent,cider,sari,distinct,self_bleu,repetition,slot_error,wer",
)
CONLLU = _texts(
    "# text = Don't go\n1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n1\tDo\tdo\tAUX\t_\t_\t3\taux\t_\t_\n"
    "2\tn't\tnot\tPART\t_\t_\t3\tadvmod\t_\t_\n3\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No\n"
    "3.1\tgo\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
)
BRACKETS = _texts("( (S (NP-SBJ (-NONE- *)) (VP (VB Go)\n  (-LRB- -LRB-))) )\n(TOP (NN a))")
LABELLED = _texts(
    "(3 (2 It) (4 (2 is) (4 good)))\n",
    "LOC:city Where is it ?\n",
    "text,label\nGood,1\n",
    '{"text": "Good", "label": "positive"}\n',
)
VECTORS = [
    *_texts("cat 1 0.5\ndog -1e-2 0\n", "2 2\ncat 1 0.5\ncat -1 0\n"),
    b"1 2\ncat " + struct.pack("<2f", 1, 0.5) + b"\n",
    gzip.compress(b"cat 1 0.5\n", mtime=0),
    _fasttext(),
]
COUNTS = _texts(
    '{"format": "textgauge-counts", "version": 1, "metric": "cider", "settings": {"a": "b"}, '
    '"total": 2, "counts": [["rain", 2], ["rain", "fell", 1]]}',
    '{"rain": 2, "rain|||wet": 1.5}',
)
RUNS = [unpack(_fixture("run/format-1.tg"))]
CACHED_PARTS = [b"8 bytes.", b"and sixteen more"]
CACHE_ENTRIES = [_cache_entry()]
WEIGHTS = _fixture("models/format-1/blend/weights.safetensors")
MANIFESTS = _texts(
    '{"format": "textgauge-model", "version": 1, "kind": "blend", "config": {"a": [1]}, "files": '
    f'{{"weights.safetensors": "{hashlib.sha256(WEIGHTS).hexdigest()}"}}}}'
)
STUDIES = [_fixture("study/store/format-1.toml")]
DATABASES = [_fixture("study/store/format-1.db")]
RATING_FILES = [_fixture("study/results/format-1.json")]
RATING_TABLES = _texts(
    "id,system,rater,dimension,score,kind,seconds\n1,a,x,fluency,4,SYSTEM,9\n1,b,x,fluency,2,REF,8",
    "id;system;fluency_r1;fluency_r2\n1;a;3,5;5 - Very good\n2;a;NA;1\n",
    "id,rater,sys1,sys2,quality1,quality2\n1,x,a,b,3,4\n",
    "system,doc,seg_id,rater,source,target,category,severity\na,d,1,x,Regen,<v>Hail</v>,Other,Major",
    "id,rater,system_a,system_b,winner\n1,x,a,b,tie\n2,x,b,a,a\n",
    "id,rater,system_a,system_b,system_c,best,worst\n1,x,p,q,r,p,r\n",
    "id,rater,system,rank\n1,x,a,1\n1,x,b,2\n",
    "HITId,WorkerId,AssignmentStatus,Input.system,Input.id,Answer.taskAnswers\n"
    'h,w,Approved,a,1,"[{""fluency"": {""3"": true, ""4"": false}}]"\n',
)
SHEETS = _texts(
    "system,id,score\na,1,0.5\nb,1,2\n", "id,a,b\n1,0.5,2\n", "a\t0.5\nb\t1\n", "1\n2\n"
)
PAIRS = [_fixture("training/bleurt/format-1.jsonl")]
GRAPHS = _texts("( dog:1 , is , wet ) , ( dog , v:lie , on , rug )", '[["dog"], ["dog", "wet"]]')
FRAMES = _texts(
    '{"text": "Al sang", "frames": [{"predicate": "sang", "arguments": [["A0", "Al"]]}]}'
)
SYNONYMS = _texts('{"area": {"riverside": ["on the quay"]}}')
BASELINES = _texts("LAYER,P,R,F\n0,0.7,0.7,0.7\n1,0.8,0.8,0.8\n")
PARAPHRASES = _texts("0.5\nrain fell\nit rained\n0.25\nrain\nshowers\n")
SENTENCES = _texts(
    "Don't pay £20 (or 3 1/2), Mr. Lee of the U.S... <b>a@b.org</b> &amp; http://a.b/c :-)",
    "ΟΔΟΣ İi 渡轮在天亮前。 ３.５—x\u00a0y\u0301 😀 <skipped> generalizations-\n1,000",
)
