"""Ensembles, a teacher's distributions, and corpora that mark only some mentions."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from spanlink.corpora import load_split
from spanlink.document import Span
from spanlink.errors import SpanlinkError
from spanlink.formats import read_documents, write_documents
from spanlink.inference import load_model
from spanlink.models.ensemble import EnsembleModel
from spanlink.networks.linker import Links
from spanlink.networks.soft_labels import SoftLabels, soft_cluster_loss
from spanlink.networks.spans import Spans
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.ensemble import average
from spanlink.pipeline.steps import Pipeline
from spanlink.training import build
from spanlink.training.data.examples import Example, with_all_marked
from spanlink.training.data.unlabelled import drawn, in_passages, joined
from support import ROOT, marked

STORED = ROOT / "tests" / "stored"


def test_probabilities_are_averaged_over_different_candidates():
    def opinion(antecedent, odds, mention_score):
        return ScoredSpans(
            spans=[Span(n, n + 1) for n in range(3)],
            mention_scores=np.full(3, mention_score),
            antecedents=np.array([[0], [0], [antecedent]]),
            scores=np.array([[-math.inf], [0], [math.log(odds)]]),
        )

    mean = average([opinion(0, 9, 1.0), opinion(1, 1, 3.0)])
    assert (mean.antecedents[2, 0], mean.mention_scores[0], mean.scores[0, 0]) == (0, 2, -math.inf)
    assert mean.scores[2, 0] == pytest.approx(math.log((0.9 + 0) / (0.1 + 0.5)))


@pytest.mark.parametrize("window", [None, 48])
def test_an_ensemble_of_one_model_twice_is_that_model(tiny_model, two_documents, window):
    model, text = load_model(tiny_model), read_documents(two_documents)[0]
    alone, twice = (
        m.pipeline(window=window).find(text, singletons=False).entities
        for m in (model, EnsembleModel([model, model]))
    )
    assert alone
    assert [list(entity) for entity in twice] == [list(entity) for entity in alone]
    scores = ([e.score for entity in found for e in entity.values()] for found in (twice, alone))
    assert next(scores) == pytest.approx(next(scores), abs=1e-4)


def test_two_good_models_outvote_one_of_another_encoder(spanlink, tiny_model, two_documents):
    def conll(*models):
        return json.loads(spanlink("evaluate", *models, two_documents, "--json").out)["conll"]

    lstm = STORED / "v2" / "e2e_md_weighted"
    assert conll(lstm / "model") < 50
    assert conll(lstm / "model", tiny_model, tiny_model) > conll(tiny_model) - 15
    refused = spanlink("evaluate", tiny_model, STORED / "v2/corefqa/model", two_documents)
    assert "other than CorefQA" in refused.err


def test_the_soft_loss_sums_probabilities_by_entity():
    # The teacher has spans 1 and 2 in one entity. Its span 4 believes in 1 and in 3.
    labels = SoftLabels(
        span_grid=torch.tensor([[1], [2], [3], [4], [0]]),
        entities=torch.tensor([0, 1, 1, 3, 4]),
        antecedents=torch.tensor([[0, 0], [1, 1], [1, 1], [1, 1], [1, 3]]),
        probabilities=torch.tensor([[0, 0], [0, 0], [0, 0], [0, 0], [0.6, 0.3]]),
    )
    odds = torch.tensor([[0, 0], [0, 0], [0, 0], [2.0, 3], [4, 0]])
    scores = odds.log().requires_grad_()
    links = Links(
        mention_grid=None,
        spans=Spans(torch.arange(5), torch.arange(5)),
        antecedents=torch.tensor([[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]]),
        scores=scores,
    )
    loss = soft_cluster_loss(links, labels)
    # The student was not offered span 3, and the teacher never kept the last span.
    expected = -0.6 * math.log(5 / 6) - 0.4 * math.log(1 / 6) - math.log(1 / 5)
    assert loss.item() == pytest.approx(expected)
    assert torch.autograd.grad(loss, scores)[0].isfinite().all()


def test_a_student_learns_from_an_ensembles_stored_distributions(
    spanlink, quick, tiny_model, two_documents, monkeypatch
):
    labelled, unlabelled = read_documents(two_documents)
    write_documents([labelled], "labelled.jsonl")
    write_documents([unlabelled.with_clusters([])] * 30, "texts.jsonl")
    write_documents([unlabelled], "key.jsonl")
    options = ["data.train=labelled.jsonl", "data.dev=key.jsonl", "stages.joint.task_lr=3e-3"]
    options += [f"teacher=[{tiny_model},{tiny_model}]", "stages.joint.unlabelled=[texts.jsonl]"]
    options += ["+model.losses.joint.soft_cluster=1", "model.losses.joint.cluster=0"]
    options += ["callbacks=weight_averaging", "callbacks.weight_averaging.multi_avg_fn.decay=0.5"]
    options.append("allow_seen=true")  # only the teacher knows the key
    scored, score = [], Pipeline.score_whole
    monkeypatch.setattr(Pipeline, "score_whole", lambda *a: scored.append(1) or score(*a))
    result = spanlink("train", *quick, *options, "stages.joint.epochs=3")
    assert result.status == 0, result.err
    assert json.loads(Path("run/metrics.json").read_text())["dev"]["conll"] > 80
    assert len(scored) == 1


@pytest.mark.parametrize("system", ["mba", "c2f"])
def test_a_partly_marked_corpus_teaches_nothing_about_other_spans(quick, system):
    module, _ = build([*quick, f"model={system}"])
    module.schemes.update({name: torch.nn.Identity() for name in ("gap", "gum")})
    row = with_all_marked(load_split("sample", "train", task="pronouns")[0])
    assert sum(map(len, row.clusters)) == 3
    grids, scorer = [], module.model.network.span_scorer
    scorer.register_forward_hook(lambda _, __, grid: grids.append(grid) or grid.retain_grad())
    for scheme, is_partly_marked in (("gap", True), ("gum", False)):
        example = Example(row, module.segment(row), scheme, is_partly_marked)
        sum(module.losses([example], module.stage.losses).values()).backward()
    partly, wholly = (int(grid.grad.count_nonzero()) for grid in grids)
    assert (partly, wholly > 50) == (3, True)


def test_anonymised_copies_are_joined_and_teach_links_alone(quick):
    texts = [marked("[1 Ann Lee] lost [1 her] map."), marked("So [1 Tom] hurt [1 himself].")]
    write_documents([replace(d, id=str(n)) for n, d in enumerate(texts)], "two.jsonl")
    options = ["data=files", "data.train=two.jsonl", "data.dev=two.jsonl"]
    _, data = build([*quick, *options, "+stages.joint.anonymised.files=1"])
    *originals, copy = data.train_dataloader().dataset
    assert [e.is_partly_marked for e in (*originals, copy)] == [False, False, True]
    assert [[copy.document.words[s.start] for s in c] for c in copy.document.clusters] == [
        ["The", "her"],
        ["the", "himself"],
    ]
    assert not copy.scheme


def test_invariance_penalises_what_gender_changes_and_not_dropout(quick):
    write_documents([marked("[1 Ann] told [2 Tom] that [1 she] liked [2 him].")], "one.jsonl")
    options = ["data=files", "data.train=one.jsonl", "data.dev=one.jsonl"]
    options.append("encoder.standardise=false")  # its statistics move with each reading
    module, data = build([*quick, *options, "+stages.joint.anonymised.files=1"])
    original, copy = data.train_dataloader().dataset
    assert (copy.document.words[-4:-1], copy.twin.words[-4:-1]) == (
        ("she", "liked", "him"),
        ("he", "liked", "her"),
    )
    examples = [copy, replace(copy, twin=copy.document), original]
    swapped, same, without = module.train().losses(examples, ["invariance"])["invariance"]
    assert (swapped > 0, same, without) == (True, 0, 0)
    with pytest.raises(SpanlinkError, match=r"needs stages\.joint\.anonymised"):
        build([*quick, "+model.losses.joint.invariance=1"])


def test_the_parts_of_an_anonymised_mention_are_candidates(quick):
    write_documents([marked("[1 Ann] told [2 Tom] that [1 she] liked [2 him].")], "one.jsonl")
    options = ["data=files", "data.train=one.jsonl", "data.dev=one.jsonl"]
    module, data = build([*quick, *options, "+stages.joint.anonymised.files=1"])
    _, copy = data.train_dataloader().dataset
    found = []
    module.model.network.register_forward_hook(lambda _, __, links: found.append(links.spans))
    module.losses([copy], ["cluster"])
    (spans,) = found
    assert set(zip(spans.heads.tolist(), spans.tails.tolist(), strict=True)) == {
        (first, last)
        for mention in set().union(*copy.document.clusters)
        for first in range(*mention)
        for last in range(first, mention.end)
    }
    assert len(spans.heads) > 4


def test_a_student_reads_swapped_copies_of_what_its_teacher_read(quick, tiny_model):
    write_documents([marked("Then she came to the town."), marked("It rained.")], "texts.jsonl")
    options = [f"teacher={tiny_model}", "stages.joint.unlabelled=[texts.jsonl]"]
    module, data = build([*quick, *options, "stages.joint.unlabelled_swapped.gender=1"])
    data.serve(module)
    taught = [example for example in data.train_dataloader().dataset if example.is_taught]
    assert [(e.for_teacher.words[1], e.document.words[1]) for e in taught] == [
        ("she", "he"),
        ("rained", "rained"),
    ]
    mapped = []
    module.to_teacher.register_forward_hook(lambda _, __, v: mapped.append(v) or v.retain_grad())
    sum(module.losses(taught[:1], ["imitation", "soft_cluster"]).values()).backward()
    assert mapped[0].grad.any(dim=1).tolist() == [word != "he" for word in taught[0].document.words]


@pytest.mark.parametrize(("names", "cause"), [(0.6, "more than 1"), (0, "without unlabelled text")])
def test_swaps_that_cannot_be_made_are_refused(quick, names, cause):
    with pytest.raises(SpanlinkError, match=cause):
        build([*quick, f"stages.joint.unlabelled_swapped={{gender:0.5,names:{names}}}"])


def test_short_texts_are_joined_and_a_larger_draw_holds_a_smaller_one():
    texts = in_passages(marked(f"Text {n} ends.") for n in range(7))
    texts[1] = replace(texts[1], speakers=("Ana",) * 4)
    passages = joined(texts, 9)
    assert [passage.sentence_starts for passage in passages] == [(0, 4)] * 3 + [(0,)]
    assert passages[0].words[1::4] == ("0", "1")
    assert passages[0].speakers == ("",) * 4 + ("Ana",) * 4
    few, more = drawn(texts, 9), drawn(texts, 20)
    assert (len(few), len(more)) == (2, 5)
    assert few == more[:2] != texts[:2]


def test_a_swapped_gold_copy_imitates_its_original_and_an_unchanged_one_is_left_out(quick):
    module, data = build([*quick, "stages.joint.swapped.gender=1"])
    data.documents["train"] = [marked("[1 She] lost [1 her] map."), marked("[1 It] is [1 it].")]
    data.serve(module)
    read = [(e.document.words[0], e.for_teacher.words[0]) for e in data.train_dataloader().dataset]
    assert read == [("She", "She"), ("It", "It"), ("He", "She")]
