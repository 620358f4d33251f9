"""The records in results/paper/, named ROW-ABLATION-SEED, and the differences between them."""

from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np

from spanlink.scoring.bootstrap import N_RESAMPLES, Tally, paired_difference
from spanlink.scoring.tasks import ClusterTask, PronounTask
from spanlink.settings import flatten

from records import RESULTS, record


@cache
def runs_of(system):
    """Each seed's record. A system is ROW or ROW-ABLATION."""
    name = system if "-" in system else f"{system}-none"
    return [record(f"paper/{path.stem}") for path in sorted(RESULTS.glob(f"paper/{name}-*.json"))]


def with_joint_stage(run):
    """The record of the run that trained this one's joint stage.

    That is itself, or its `weights_from`, whose folder must be named like its record.
    """
    lender = run["config"].get("weights_from")
    return record(f"paper/{Path(lender).name}") if lender else run


def values_of(system, split, score):
    """Each seed's value of a score such as `muc/f1`. A split is CORPUS-SPLIT."""
    corpus, part = split.split("-")
    scored = (run["metrics"][corpus][part] for run in runs_of(system) if split in run["counts"])
    return [dict(flatten(scores))[score] for scores in scored]


def mean_of(system, split, score):
    return fmean(values_of(system, split, score))


@cache
def difference(system, reference, split, score):
    """The difference of two systems' means and its paired interval, if both have records."""
    sides = [
        [tally_of(run["counts"][split], split) for run in runs_of(name) if split in run["counts"]]
        for name in (system, reference)
    ]
    return paired_difference(*sides, score) if all(sides) and system != reference else None


def speed_ratio(system, reference, corpus):
    """How many times faster a system is in Table 3, with a paired interval over the documents."""
    seconds = record("table-3")["seconds"][corpus]
    ours, theirs = np.array(seconds[system]), np.array(seconds[reference])
    drawn = np.random.default_rng(0).integers(len(ours), size=(N_RESAMPLES, len(ours)))
    ratios = theirs[drawn].sum(axis=1) / ours[drawn].sum(axis=1)
    return theirs.sum() / ours.sum(), *np.percentile(ratios, [2.5, 97.5])


def tally_of(lines, split):
    task = PronounTask() if split.startswith("gap") else ClusterTask()
    counts = np.array([np.loadtxt(four) for four in lines.values()]).transpose(2, 0, 1)
    return Tally(
        documents=[str(number) for number in range(len(counts))],
        names=list(lines),
        counts=counts,
        summarise=task.flat_summary,
    )
