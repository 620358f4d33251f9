"""Every subcommand's arguments."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from spanlink.scoring.gap import DEFAULT_RULE, RULES


def parse_arguments(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(prog="spanlink", description="Train and score coreference models.")
    parser.add_argument("--version", action="version", version=version("spanlink"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    train = command("train", "train a model, then score it on dev and test")
    train.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=VALUE",
        help="Hydra overrides, such as model=c2f data=ontogum encoder=bert experiment=cpu seed=1",
    )
    train.add_argument("-m", "--multirun", action="store_true", help="sweep lists like seed=0,1,2")
    train.add_argument("--config-dir", type=Path, metavar="DIR", help="a folder of further configs")
    train.add_argument("--show", action="store_true", help="print the config instead of training")

    evaluate = command("evaluate", "score a saved model on a corpus or a file")
    evaluate.add_argument("model", metavar="MODEL", help="a model folder, run folder or hub id")
    evaluate.add_argument("data", metavar="DATA", help="a corpus's name, a file or a folder")
    evaluate.add_argument("--split", help="of a named corpus: train, dev or test (the default)")
    evaluate.add_argument("--fold", type=int, help="of LitBank: 0 (the default) to 9")
    evaluate.add_argument("--record", type=Path, metavar="FILE", help="write a JSON record here")
    _add_scoring_options(evaluate)

    score = command("score", "score a response file against a key file")
    score.add_argument("key", type=Path, metavar="KEY", help="the right clusters, or a GAP file")
    score.add_argument("response", type=Path, metavar="RESPONSE", help="clusters, or GAP answers")
    score.add_argument(
        "--ignore-words",
        action="store_true",
        help="match mentions by position, though the two files spell their words differently",
    )
    _add_scoring_options(score)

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

    # argparse stops collecting overrides at the first flag among them.
    arguments, rest = parser.parse_known_args(argv)
    if rest and (arguments.command != "train" or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.overrides += rest
    return arguments


def _add_scoring_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print unrounded scores as JSON")
    parser.add_argument(
        "--singletons",
        choices=("keep", "drop"),
        default="keep",
        help="one-mention entities, in key and response alike (default: keep)",
    )
    parser.add_argument(
        "--gap-rule",
        choices=RULES,
        default=DEFAULT_RULE,
        help=f"when a predicted mention stands for GAP's A or B (default: {DEFAULT_RULE})",
    )
