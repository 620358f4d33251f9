"""The reading heads, from a treebank's labels to what a Resolver gives."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from analysed import QUOTED, analysed_story
from spanlink import Resolver, SpanlinkError
from spanlink.cli.main import main
from spanlink.corpora import load_split
from spanlink.corpora.named import SOURCES, cast_of, with_all_mentions
from spanlink.document import Analysis, Referent, Span
from spanlink.formats import read_documents
from spanlink.inference import load_model
from spanlink.networks.reading import UNKNOWN, Pointer
from spanlink.pipeline.known import KnownEntities
from spanlink.scoring.analyses import score_analyses
from spanlink.store.config import RunConfig
from spanlink.store.spec import ReadingSpec
from spanlink.text.words import split_text
from spanlink.training import MBAModule, build
from spanlink.training.data.labels import Labeller
from spanlink.training.data.predictions import Predictor, predictions
from support import DATA, ROOT, config_for, document, needs

READS = "model.reads=[tags,trees,mentions,genders,empty]"
TEXT = "Lena lost her old map. It rained in the town. Omar found it. He called Lena on Monday."


@pytest.fixture(scope="module")
def story_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "story.conllu"
    path.write_text(analysed_story())
    return path


@pytest.fixture(scope="module")
def story(story_file):
    return read_documents(story_file)[0]


@pytest.fixture(scope="module")
def on_story(quick, story_file):
    return [*quick, f"data.train={story_file}", f"data.dev={story_file}"]


@pytest.fixture(scope="module")
def run(on_story, story_file, tmp_path_factory):
    """A run that knows the story by heart, and predicts no singletons of its own."""
    folder = tmp_path_factory.mktemp("reading")
    overrides = [f"data.train=[{','.join([str(story_file)] * 60)}]", "model.singletons=false"]
    overrides += ["stages.joint.task_lr=5e-3", "model.network.dropout=0", "model.reading.dropout=0"]
    overrides += [f"run_dir={folder / 'run'}", f"cache_dir={folder / 'cache'}"]
    assert main(["train", *on_story, READS, *overrides]) == 0
    return folder / "run"


def test_a_treebank_gives_its_analysis(story):
    analysis = story.analysis
    assert list(analysis.tags[:3]) == ["NNP", "VBD", "PRP$"]
    assert list(analysis.parents[:9]) == [1, 1, 4, 4, 1, 1, 7, 7, 10]
    assert analysis.mentions[Span(2, 5)] == Referent(head=4, type="object", entity=1)
    assert analysis.mentions[Span(9, 11)].type == "place"
    assert analysis.empty == {6}


def test_a_file_without_trees_or_types_gives_none(tmp_path):
    (path := tmp_path / "bare.conllu").write_text("1\tLena\t_\t_\t_\t_\t_\t_\t_\tEntity=(1)\n")
    assert read_documents(path)[0].analysis == Analysis()


@needs(DATA / "gum")
def test_ontogum_takes_all_mentions_from_gum(monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    plain = load_split("ontogum", "dev")
    analysed = with_all_mentions("ontogum", "dev", plain)
    assert analysed == plain
    assert [d.analysis.tags for d in analysed] == [d.analysis.tags for d in plain]
    assert len({found.type for d in analysed for found in d.analysis.mentions.values()}) == 10


def test_labels_count_within_their_segment(story):
    spec = ReadingSpec(reads=["genders"], tags=["NN"], relations=["det"], types=["place"])
    labels = Labeller(story, spec, torch.device("cpu"))(Span(9, 15))
    assert labels.tags.tolist() == [UNKNOWN, 0, *[UNKNOWN] * 4]
    assert labels.parents.tolist() == [1, UNKNOWN, UNKNOWN, 4, 4, 4]
    assert sorted(labels.mentions.as_list()) == [(0, 2), (3, 4), (5, 6)]
    assert labels.empty.tolist() == [*[UNKNOWN] * 5, 0]
    assert labels.gendered.as_list() == [(3, 4)]


def test_a_pointer_stays_within_the_sentence():
    scores = Pointer(4, 2)(torch.randn(3, 4), torch.tensor([0, 0, 1]))
    assert (scores > -math.inf).tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


def test_each_part_is_scored_by_its_own_rule():
    key = Analysis(
        tags=["A", "B"],
        parents=[1, 1],
        relations=["x", "root"],
        mentions={Span(0, 1): Referent(0, "person", 0), Span(0, 2): Referent(1, "place", 1)},
    )
    response = replace(
        key, tags=["A", "A"], relations=["y", "root"], mentions={Span(0, 2): Referent(0, "time", 0)}
    )
    sides = ([replace(document("a b"), analysis=side)] for side in (key, response))
    assert score_analyses(*sides) == pytest.approx(
        {"tags": 50, "parents": 100, "relations": 50}
        | {"all_mentions": 200 / 3, "typed_mentions": 0, "mention_heads": 0}
    )


def test_a_run_learns_and_reports_every_head(run):
    scores = json.loads((run / "metrics.json").read_text())["dev"]["diagnostics"]
    read = {name: value for name, value in scores.items() if name.startswith("reading/")}
    assert list(read.values()) == [100] * 7


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("window", [None, 16])
def test_a_resolver_gives_singletons_types_and_heads(run, load_resolver, precision, window):
    result = load_resolver(run, singletons=True, precision=precision, window=window)(TEXT)
    firsts = {cluster[0].text: cluster for cluster in result.clusters}
    assert firsts["her old map"].type == "object"
    assert result.words[firsts["her old map"][0].head] == "map"
    assert [mention.text for mention in firsts["the town"]] == ["the town"]
    assert firsts["Monday"].type == "time"
    assert "It" not in firsts
    assert result.to_dict()["entities"][0]["type"] == "person"


def test_clusters_keep_their_scheme_by_default(run, load_resolver):
    resolver = load_resolver(run)
    assert [cluster.name for cluster in resolver(TEXT).clusters] == ["Lena", "her old map", "Omar"]
    assert resolver("Lena").clusters == resolver("").clusters == []


def test_given_mentions_get_types_and_no_others_join_them(run, load_resolver):
    result = load_resolver(run, singletons=True)(TEXT, mentions=[(36, 44)])
    assert [(cluster.name, cluster.type) for cluster in result.clusters] == [("the town", "place")]


def test_a_model_without_heads_gives_none_even_for_a_labelled_document(tiny, tiny_model, story):
    result = tiny(load_split("sample", "train")[0])
    assert {cluster.type for cluster in result.clusters} == {None}
    assert {mention.head for cluster in result.clusters for mention in cluster} == {None}
    assert tiny(story).document.analysis is None
    assert load_model(tiny_model).predict(story).analysis is None


@pytest.fixture(scope="module")
def with_merger(run, on_story, story_file, tmp_path_factory):
    """The overrides of a run that gives that model a merger, from a story with other names."""
    folder = tmp_path_factory.mktemp("merger")
    (other := folder / "other.conllu").write_text(analysed_story().replace("Monday", "Friday"))
    overrides = [override for override in on_story if not override.startswith(("encoder", "model"))]
    overrides += [f"init_from={run}", f"data.train={other}", "allow_seen=true", READS]
    overrides += ["stages.warm_up.epochs=0", "stages.joint.epochs=0", "model.singletons=false"]
    return [*overrides, "merger.corpora=[files]", "merger.epochs=50", f"cache_dir={folder}"]


def test_a_merger_learns_is_kept_for_resuming_and_dev_picks_its_bias(
    with_merger, run, story_file, spanlink
):
    shutil.copytree(run / "model", "helper")
    overrides = [*with_merger, "merger.predicted_by=[helper]", "merge_bias=[-50,0]"]
    result = spanlink("train", *overrides, "record=record.json")
    assert "merger 2/2" in result.err
    record = json.loads(Path("record.json").read_text())
    assert (list(record["dev_by_merge_bias"]), record["merge_bias"]) == (["-50", "0"], 0)
    story, pipeline = read_documents(story_file)[0], load_model("run").pipeline()
    shy = pipeline.decoding_with(merge_bias=-50)
    assert shy.find(story, singletons=False) != pipeline.find(story, singletons=False)
    assert len(load_model("run").seen) == 2
    weights = load_model("run").merger.state_dict()
    weights = {name: weight.clone() for name, weight in weights.items()}

    shutil.rmtree("helper")
    again = spanlink("train", "run_dir=run")
    assert (again.status, "merger 1/2" in again.err) == (0, False)
    torch.testing.assert_close(load_model("run").merger.state_dict(), weights)


def test_a_borrowed_merger_is_the_lenders_and_counts_what_that_has_seen(with_merger, run, spanlink):
    assert spanlink("train", *with_merger, "run_dir=lender").status == 0
    lender = load_model("lender")
    weights = {name: weight.clone() for name, weight in lender.merger.state_dict().items()}
    overrides = [*with_merger, "merger.corpora=[]", "merge_bias=[-50,0]"]
    refused = spanlink("train", *overrides, f"merger.borrowed_from={run}")
    assert "has no merger" in refused.err

    assert spanlink("train", *overrides, "merger.borrowed_from=lender").status == 0
    torch.testing.assert_close(load_model("run").merger.state_dict(), weights)
    assert load_model("run").seen == lender.seen > load_model(run).seen


def test_a_folder_with_graphs_keeps_the_heads_and_the_merger(with_merger, spanlink):
    assert spanlink("train", *with_merger).status == 0
    assert spanlink("export", "run", "exported", "--compact", "--graphs").status == 0
    for precision in ("int8", "float32"):
        resolver = Resolver.load("exported", singletons=True, precision=precision)
        clusters = resolver(TEXT).clusters
        assert [mention.text for mention in clusters[0]] == ["Lena", "her", "Lena"]
        assert [cluster.type for cluster in clusters].count("place") == 1
        assert len(resolver(TEXT, mentions=[(0, 4), (70, 74)]).clusters) <= 2
        assert len(resolver("Lena").clusters) <= 1


def test_a_speaker_head_needs_quotations(with_merger, spanlink):
    result = spanlink("train", *with_merger, "merger.speakers=true")
    assert "needs quotations with a labelled speaker" in result.err


def test_a_speaker_head_learns_from_each_quoted_i(with_merger, spanlink):
    stored = ROOT / "tests" / "stored"
    shutil.copytree(stored / "v1" / "encoder", "encoder")
    Path("quoted.conllu").write_text(analysed_story("other", QUOTED.replace("won", "ran")))
    overrides = [f"init_from={stored}/speakers/model", "data.train=quoted.conllu"]
    result = spanlink("train", *with_merger, *overrides, "merger.speakers=true", "seed=1")
    assert "speakers 2/2" in result.err
    old, new = (load_model(source).speaker_head for source in (stored / "speakers/model", "run"))
    assert not old.hidden.weight.equal(new.hidden.weight)

    result = Resolver.load("run", precision="float32").result_of(*read_documents("quoted.conllu"))
    assert [quotation.speaker.name for quotation in result.quotations] == ["Lena", "Omar"]
    assert result.chunks()[0].speakers == ["Lena", "Omar"]


def test_a_novel_is_labelled_by_its_cast_and_another_scheme_by_heads(run, with_merger, story):
    config = RunConfig.of(config_for(*with_merger, "merger.book_words=7"))
    novel = split_text(
        "74_the_adventures_of_tom_sawyer", "Huck saw Tom and Tom Sawyer. He ran off."
    )
    corpora = {"novels": [novel], "gum": [replace(story, words=("Ida", *story.words[1:]))]}
    predictor = Predictor(load_model(run).pipeline(), frozenset())
    book, other = predictions(corpora, [predictor], config)
    assert len(book.document.words) == 7
    assert book.label_of(Span(2, 3)) == book.label_of(Span(4, 6)) != book.label_of(Span(0, 1))
    assert book.label_of(Span(1, 2)) is None
    assert other.label_of(Span(3, 5)) == other.label_of(Span(14, 15)) is not None


def test_each_novel_has_a_cast_in_which_no_name_is_two_entities():
    for name in SOURCES["novels"].expected():
        assert KnownEntities(cast_of(document("a", id=name.removesuffix(".txt")))).names


def test_a_merger_refuses_texts_that_every_model_has_seen(with_merger, story_file, spanlink):
    result = spanlink("train", *with_merger, f"data.train={story_file}")
    assert "each model has trained on all of it" in result.err


def test_a_checkpoint_keeps_the_heads(run, story):
    module = MBAModule.load_from_checkpoint(run / "checkpoints/best.ckpt").eval()
    assert module.model.predict(story).analysis.tags == list(story.analysis.tags)


def test_evaluate_scores_the_heads_of_a_model_and_of_an_ensemble(run, spanlink, story_file):
    assert "All mentions with types      100.00" in spanlink("evaluate", run, story_file).out
    scores = json.loads(spanlink("evaluate", run, run, story_file, "--json").out)
    assert scores["reading"]["parents"] == 100


def test_a_child_keeps_its_parents_heads_on_data_without_their_labels(run, spanlink, quick):
    own = [override for override in quick if not override.startswith(("encoder", "model"))]
    assert spanlink("train", *own, f"init_from={run}").status == 0
    assert load_model("run").reading.spec == load_model(run).reading.spec


def test_weights_from_lends_the_heads_too(run, on_story):
    module, _ = build([*on_story, READS, f"weights_from={run}"])
    lent = load_model(run).reading.state_dict()
    torch.testing.assert_close(module.model.reading.state_dict(), lent, atol=0, rtol=0)


def test_heads_can_be_added_to_a_trained_model(tiny_model, on_story, spanlink):
    own = [override for override in on_story if not override.startswith(("encoder", "model"))]
    assert spanlink("train", *own, f"init_from={tiny_model}", "model.reads=[tags]").status == 0
    assert Resolver.load("run", precision="float32")(TEXT).document.analysis.tags
    assert spanlink("train", "run_dir=run").status == 0
    assert "reading/tags" in json.loads(Path("run/metrics.json").read_text())["dev"]["diagnostics"]


@pytest.mark.parametrize("model", ["c2f", "e2e"])
def test_other_systems_read_too(on_story, model):
    module, data = build([*on_story, f"model={model}", READS, "+model.losses.joint.all_links=1"])
    outputs = module.losses(next(iter(data.train_dataloader())), module.loss_weights(module.stage))
    for name in ("tags", "trees", "mentions", "genders", "empty", "all_links"):
        assert outputs[name] > 0, name


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["model.reads=[trees]"], "needs training documents in CoNLL-U with HEAD and DEPREL"),
        (["model.reads=[genders]"], "needs mentions too"),
        (["merger.corpora=[sample]"], r"a merger needs model.reads=\[tags,trees,mentions,genders"),
        (["merger.predicted_by=[default]"], "no effect without merger.corpora"),
        (["merger.speakers=true"], "no effect without merger.corpora"),
        (["merger.corpora=[sample]", "merger.borrowed_from=default"], "not both"),
        (["merger.borrowed_from=default"], "a merger needs model.reads"),
        (["merge_bias=1"], "no effect on a model without a merger"),
        (["model.reads=[types]"], "model.reads.0: input should be 'tags'"),
    ],
)
def test_what_cannot_learn_is_refused(quick, overrides, cause):
    with pytest.raises(SpanlinkError, match=cause):
        build([*quick, *overrides])
