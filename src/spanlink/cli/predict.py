"""`spanlink predict`"""

import gzip
import io
import logging
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console

from spanlink.cli.corpus import check_corpus_options, write_shards
from spanlink.cli.faults import Skipping
from spanlink.display.passages import html_page, terminal_text
from spanlink.errors import FileError, OnFault, SpanlinkError, printable, reporting_to, stop
from spanlink.files import is_gzipped
from spanlink.formats import brat
from spanlink.formats.dispatch import JSON_LINES_ENDINGS, ending_of
from spanlink.formats.folders import names_of, with_companions
from spanlink.formats.known_names import read_known_names
from spanlink.formats.reading import Reading
from spanlink.formats.sources import STDIN, files_in, read_sources
from spanlink.integrations.shards import Job
from spanlink.pipeline.known import KnownEntities
from spanlink.resolving.edits import MIN_SCORE
from spanlink.resolving.known_names import NameTracker
from spanlink.resolving.outputs import Output
from spanlink.resolving.resolver import Names, Resolver
from spanlink.resolving.result import Result
from spanlink.runtime.onnx_model import default_threads
from spanlink.store.guard import (
    Input,
    check_file,
    check_folder,
    check_new_folder,
    check_stream,
    holds_no_foreign_labels,
)
from spanlink.store.model_folders import open_model_folder, portable_name
from spanlink.writing import replacing

logger = logging.getLogger(__name__)

_FORMAT_BY_ENDING = {
    **dict.fromkeys(JSON_LINES_ENDINGS, "jsonl"),
    **dict.fromkeys((".conll", "_conll"), "conll"),
    ".conllu": "conllu",
    ".html": "html",
}


def run(arguments: Namespace) -> None:
    reading = Reading(
        on_fault=(skip := Skipping()),
        encoding=arguments.encoding,
        text_field=arguments.text_field,
        id_field=arguments.id_field,
    )
    # Everything that the user can get wrong comes before the model is loaded.
    files = _input_files(arguments, reading)
    output, entities, options = _output(arguments), _entities(arguments), _options(arguments)
    resolver = Resolver.load(arguments.model, **options, progress=not arguments.output_dir)
    names = names_of(files, [path.expanduser() for path in arguments.files])
    reading = replace(reading, language=resolver.language, names=names)
    _note_what_differs(arguments, resolver)

    if arguments.output_dir:
        del resolver  # it has built the graphs that the workers will open
        job = Job(
            model=portable_name(arguments.model),
            model_hash=open_model_folder(arguments.model).content_hash(),
            options=tuple(options.items()),
            given_mentions=arguments.given_mentions,
            entities=entities,
            output=output,
        )
        write_shards(arguments, files, reading, job)
    else:
        results = resolver.pipe(
            read_sources(files, arguments.input_format, reading),
            given_mentions=arguments.given_mentions,
            entities=entities,
            read_ahead=STDIN not in files or sys.stdin.seekable(),
        )
        tracker = NameTracker(entities)
        if output.format == "brat":
            brat.write_folder(
                (r.document for r in tracker.watching(results)), arguments.output.expanduser()
            )
        else:
            with _opened(arguments.output) as file:
                if not _write(tracker.watching(results), output, file, skip):
                    skip.raise_if_any("nothing was written")
        tracker.warn_of_the_rest()
    skip.raise_if_any()


def _input_files(arguments: Namespace, reading: Reading) -> list[Path]:
    if not arguments.files and sys.stdin.isatty():
        raise SpanlinkError("give a file or a folder, or - to type a text")
    files = files_in(arguments.files, reading)
    if files and not any(file == STDIN or file.exists() for file in files):
        raise FileError(files[0], "no such file or folder")
    check_corpus_options(arguments, files)
    inputs: list[Input] = [sys.stdin if file == STDIN else file for file in with_companions(files)]
    if arguments.entities:
        inputs.append(arguments.entities.expanduser())
    if arguments.format == "brat":
        if not arguments.output:
            raise SpanlinkError("--format brat needs --output FOLDER")
        check_folder(arguments.output.expanduser(), inputs=arguments.files)
        check_new_folder(arguments.output.expanduser())  # or a person's corrections could be lost
    elif arguments.output:
        check_file(
            arguments.output.expanduser(), inputs=inputs, may_replace=holds_no_foreign_labels
        )
    else:
        check_stream(sys.stdout, inputs=inputs)
    return files


def _output(arguments: Namespace) -> Output:
    return Output(
        format=arguments.format or _default_format(arguments),
        pronouns_only=arguments.pronouns_only,
        min_score=MIN_SCORE if arguments.min_score is None else arguments.min_score,
        keep_quotations=arguments.keep_quotations,
        max_words=arguments.max_words,
        overlap=arguments.overlap,
    )


def _default_format(arguments: Namespace) -> str:
    if arguments.output:
        return _FORMAT_BY_ENDING.get(ending_of(arguments.output), "text")
    return "jsonl" if arguments.output_dir else "text"


def _entities(arguments: Namespace) -> Names | None:
    if not arguments.entities:
        return None
    with reporting_to(stop, path := arguments.entities.expanduser()):
        return KnownEntities(read_known_names(path, arguments.encoding)).names


def _options(arguments: Namespace) -> dict[str, Any]:
    """The arguments for `Resolver.load`. Local workers share the cores out."""
    return {
        "threshold": arguments.threshold,
        "singletons": arguments.singletons == "keep",
        "device": arguments.device,
        "precision": arguments.precision,
        "threads": max(1, default_threads() // arguments.workers)
        if arguments.workers > 1
        else None,
    }


def _note_what_differs(arguments: Namespace, resolver: Resolver) -> None:
    spec = open_model_folder(arguments.model).spec
    marks_singletons = getattr(spec, "singletons", False)
    reads_mentions = (heads := getattr(spec, "reading", None)) and "mentions" in heads.reads
    if marks_singletons and not arguments.singletons:
        logger.info("Dropping singletons, which `evaluate` scores; --singletons keep keeps them")
    if not (marks_singletons or reads_mentions) and arguments.singletons == "keep":
        logger.info(
            "Keeping singletons, which this model was not trained on and `evaluate` leaves out"
        )
    if resolver.language != "en" and arguments.format in ("resolved", "chunks"):
        logger.warning(
            "only English text is rewritten, and this model's language is %s", resolver.language
        )


def _write(results: Iterable[Result], output: Output, file: TextIO, skip: OnFault) -> int:
    """Write the results in the output's format, and return how many were written."""
    if output.format == "html":
        documents = [result.document for result in results]
        page = html_page(documents)
        file.write(printable(page) if file.isatty() else page)
        return len(documents)
    console, n_written = Console(file=file, soft_wrap=True), 0
    for result in results:
        with reporting_to(skip):  # columns cannot hold every word
            if output.format == "text":
                console.print("\n" * bool(n_written), terminal_text(result.document), sep="")
            else:
                text = output.text_of(result, n_written + 1)
                file.write(printable(text) if file.isatty() else text)
                file.flush()
            n_written += 1
    return n_written


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    if path:
        open_file: Any = gzip.open if is_gzipped(path) else open
        with (
            replacing(path.expanduser()) as temporary,
            open_file(temporary, "wt", encoding="utf-8", newline="\n") as file,
        ):
            yield file
        return
    if not sys.stdout.isatty() and isinstance(sys.stdout, io.TextIOWrapper):
        # Whatever the locale, and with the text's own line ends, which Windows would convert again.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    yield sys.stdout
