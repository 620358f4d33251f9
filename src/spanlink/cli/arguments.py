"""Every subcommand's arguments."""

import codecs
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from spanlink import __version__
from spanlink.limits import MAX_BODY_BYTES, MAX_WAITING
from spanlink.scoring.gap import DEFAULT_RULE, RULES
from spanlink.scoring.matching import MATCHES

_MODEL = "a bundled model such as default, a model or run folder, or a hub id[@COMMIT]"


def parse_arguments(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(
        prog="spanlink", description="Resolve text; train and score coreference models."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, reads_text: bool = True) -> ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if reads_text:
            usual = "of files that are not UTF-8 and have no byte-order mark, such as cp1252"
            own.add_argument("--encoding", type=_encoding, metavar="NAME", help=usual)
        return own

    _add_predict_options(command("predict", "find the entities of raw text"))

    _add_serve_options(command("serve", "resolve text over HTTP", reads_text=False))

    train = command("train", "train a model, then score it on dev and test")
    train.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=VALUE",
        help="Hydra overrides, such as model=c2f data=ontogum encoder=bert experiment=cpu seed=1",
    )
    train.add_argument("-m", "--multirun", action="store_true", help="sweep lists like seed=0,1,2")
    train.add_argument("--config-dir", type=Path, metavar="DIR", help="a folder of further configs")
    add = train.add_mutually_exclusive_group().add_argument
    add("--show", action="store_true", help="print the config instead of training")
    add("--check", action="store_true", help="take the longest step only, and print its memory")

    evaluate = command("evaluate", "score a saved model on a corpus or a file")
    evaluate.add_argument(
        "model", metavar="MODEL", nargs="+", help=f"{_MODEL}; several make an ensemble"
    )
    evaluate.add_argument("data", metavar="DATA", help="a corpus's name, a file or a folder")
    _add_evaluation_options(evaluate)

    benchmark = command("benchmark", "score several models on several corpora, in one table")
    benchmark.add_argument("models", metavar="MODEL", nargs="+", help=_MODEL)
    benchmark.add_argument(
        "--data", metavar="DATA", nargs="+", required=True, help="corpora's names, files or folders"
    )
    benchmark.add_argument(
        "--format", choices=("text", "markdown", "latex"), default="text", help="of the table"
    )
    _add_evaluation_options(benchmark)

    score = command("score", "score a response file against a key file")
    score.add_argument("key", type=Path, metavar="KEY", help="the right clusters, or a GAP file")
    score.add_argument("response", type=Path, metavar="RESPONSE", help="clusters, or GAP answers")
    _add_scoring_options(score, compares_files=True)

    compare = command(
        "compare", "compare any systems' responses, with intervals and errors by kind"
    )
    compare.add_argument("key", type=Path, metavar="KEY", help="the right clusters, or a GAP file")
    compare.add_argument(
        "responses", nargs="+", type=Path, metavar="RESPONSE", help="the first is the reference"
    )
    compare.add_argument("--output", type=Path, metavar="DIR", help="write the whole report here")
    compare.add_argument(
        "--errors", type=Path, metavar="FILE", help="list each error here, as JSON Lines"
    )
    _add_scoring_options(compare, compares_files=True)

    convert = command("convert", "write documents in another format")
    convert.add_argument("source", type=Path, metavar="IN", help="a file or a folder")
    convert.add_argument(
        "target", type=Path, metavar="OUT", help="a .conll, .conllu, .jsonl or .tsv"
    )

    report = command("report", "compare finished runs, in Markdown, LaTeX and HTML")
    report.add_argument(
        "runs",
        nargs="+",
        type=Path,
        metavar="RUN_DIR",
        help="runs, or folders of runs. The first is the reference; Table 6 adds the second",
    )
    report.add_argument(
        "--output", type=Path, default=Path("report"), metavar="DIR", help="default: report"
    )

    export = command(
        "export", "write a model as a folder that loads with no network", reads_text=False
    )
    export.add_argument("model", metavar="MODEL", help=_MODEL)
    export.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")
    form = export.add_mutually_exclusive_group()
    form.add_argument("--onnx", action="store_true", help="write int8 graphs, which need no torch")
    form.add_argument(
        "--compact",
        action="store_true",
        help="write only what training changed; loading then needs the pretrained encoder",
    )

    export.add_argument(
        "--graphs", action="store_true", help="with --compact: add what lets it run without torch"
    )

    upgrade = command(
        "upgrade",
        "make a folder stand alone that needs an earlier release's weights",
        reads_text=False,
    )
    upgrade.add_argument(
        "folder", type=Path, metavar="FOLDER", help="a model folder, a checkpoint, a run or a sweep"
    )
    upgrade.add_argument(
        "--from",
        dest="old",
        type=Path,
        required=True,
        metavar="OLD",
        help="a checkout or an installed package of the release that wrote it",
    )

    # argparse stops collecting a list of words at the first flag among them.
    arguments, rest = parser.parse_known_args(argv)
    has_flags = any(word.startswith("-") and word != "-" for word in rest)
    if has_flags or (rest and arguments.command not in ("train", "predict")):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if arguments.command == "train":
        arguments.overrides += rest
        if arguments.encoding:
            arguments.overrides.append(f"++data.encoding={arguments.encoding}")
    elif arguments.command == "predict":
        arguments.files += map(Path, rest)
    return arguments


def _add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default="default", help=_MODEL)
    add("--singletons", choices=("keep", "drop"), help="default: drop")
    add("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")
    precisions = ("auto", "int8", "float32")
    add("--precision", choices=precisions, default="auto", help="auto: int8 on a CPU")


def _add_serve_options(parser: ArgumentParser) -> None:
    _add_model_options(parser)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine reaches")
    add("--port", type=_port, default=8000, metavar="N", help="default: 8000; 0 takes a free one")
    add(
        "--max-bytes",
        type=_positive,
        default=MAX_BODY_BYTES,
        metavar="N",
        help="of a request's body (default: %(default)s)",
    )
    add(
        "--max-waiting",
        type=_positive,
        default=MAX_WAITING,
        metavar="N",
        help="requests; more are refused (default: %(default)s)",
    )


def _add_predict_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="files or folders; - is standard input")
    _add_model_options(parser)
    kinds = ("text", "html", "jsonl", "vtt", "srt")
    add("--input-format", choices=kinds, help="default: by a file's name, else text")
    add("--text-field", metavar="F", help="the column or key of the texts; the others pass through")
    add("--id-field", metavar="F", help="the column or key of their ids")
    add("--entities", type=Path, metavar="FILE", help="known names: a line for each entity")
    add("--threshold", type=float, default=0, metavar="P", help="drop links less sure than 0 to 1")
    add("--given-mentions", action="store_true", help="link the mentions of the input's clusters")

    add = parser.add_argument_group("output").add_argument
    formats = ("text", "jsonl", "conll", "conllu", "resolved", "chunks", "html", "brat")
    add(
        "--format",
        choices=formats,
        help="default: by the name of --output, else text; jsonl with --output-dir",
    )
    add(
        "--output",
        type=Path,
        metavar="FILE",
        help="write here, whole or not at all; for brat, a new folder",
    )
    add("--pronouns-only", action="store_true", help="edit pronouns alone")
    add("--keep-quotations", action="store_true", help="edit no quoted words")
    add(
        "--min-score",
        type=float,
        metavar="P",
        help="make the edits that are this sure, from 0 to 1",
    )
    add("--max-words", type=_positive, default=200, metavar="N", help="of a chunk (default: 200)")
    add("--overlap", type=int, default=0, metavar="N", help="words that a chunk may repeat")

    corpus = parser.add_argument_group("a large corpus")
    add = corpus.add_argument
    add("--output-dir", type=Path, metavar="DIR", help="write numbered shards; a rerun resumes")
    add("--shard-size", type=_positive, default=100, metavar="N", help="records (default: 100)")
    add = corpus.add_mutually_exclusive_group().add_argument
    add("--workers", type=_positive, default=1, metavar="N", help="processes on this machine")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster of your own")


def _add_evaluation_options(parser: ArgumentParser) -> None:
    parser.add_argument("--split", help="of a named corpus: train, dev or test (the default)")
    parser.add_argument("--fold", type=int, help="of LitBank: 0 to 9 (default: a run's own, or 0)")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a JSON record here")
    parser.add_argument(
        "--precision", choices=("float32", "int8"), help="default: float32, but for an ONNX folder"
    )
    parser.add_argument(
        "--allow-seen", action="store_true", help="score documents that the model trained on too"
    )
    _add_scoring_options(parser)


def _add_scoring_options(parser: ArgumentParser, *, compares_files: bool = False) -> None:
    parser.add_argument("--json", action="store_true", help="print unrounded scores as JSON")
    parser.add_argument(
        "--singletons",
        choices=("keep", "drop"),
        default="keep",
        help="one-mention entities, in key and response alike (default: keep)",
    )
    parser.add_argument(
        "--match",
        choices=MATCHES,
        default="exact",
        help="when a response's mention is a key's (default: exact)",
    )
    parser.add_argument(
        "--gap-rule",
        choices=RULES,
        default=DEFAULT_RULE,
        help=f"when a predicted mention stands for GAP's A or B (default: {DEFAULT_RULE})",
    )
    if compares_files:
        parser.add_argument(
            "--ignore-words",
            action="store_true",
            help="match mentions by position, though the files spell their words differently",
        )


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise ArgumentTypeError(f"unknown encoding {name!r}; try one like cp1251") from error
    return codecs.lookup(name).name
