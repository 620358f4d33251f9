import pytest

from spanlink.corpora import load_split
from spanlink.encoders.pretrained import load_tokenizer, vocabulary_of
from spanlink.pipeline.segmenter import Segmenter
from support import document


@pytest.fixture(params=["bert", "roberta"])
def tokenizer(request, encoders):
    return load_tokenizer(encoders[request.param])


def segments_of(found, tokenizer, length=32, speaker_names=False):
    return Segmenter(vocabulary_of(tokenizer), segment_length=length, speaker_names=speaker_names)(
        found
    )


@pytest.mark.parametrize(
    "words", [["word"] * 2000, ["a", "x" * 5000, "b"], ["\u200b", "🙂", "end"]], ids=range(3)
)
def test_every_word_is_covered_once_within_the_length(tokenizer, words):
    segments = segments_of(document(" ".join(words)), tokenizer)
    owners = [s.words.start + w for s in segments for w in s.subword_words.tolist() if w >= 0]
    assert list(dict.fromkeys(owners)) == list(range(len(words)))
    assert max(len(segment.subword_ids) for segment in segments) <= 32


def test_segments_end_with_sentences(tokenizer):
    found = load_split("sample", "train")[0]
    segments = segments_of(found, tokenizer, length=64)
    assert len(segments) > 1
    assert {segment.words.start for segment in segments} <= set(found.sentence_starts)


def test_typed_markers_are_plain_text(tokenizer):
    (segment,) = segments_of(document("[SEP] </s> <mask>"), tokenizer)
    assert not set(segment.subword_ids[1:-1].tolist()) & set(tokenizer.all_special_ids)


def test_speaker_names_are_read_but_belong_to_no_word(tokenizer):
    found = document("I know you", speakers=("Tom", "Tom", "Eva"))
    (segment,) = segments_of(found, tokenizer, speaker_names=True)
    inserted = tokenizer.decode(segment.subword_ids[segment.subword_words < 0][1:-1])
    assert inserted.replace(" ", "") == "Tom:Eva:"


def test_curly_and_straight_quotes_read_alike(tokenizer):
    curly, straight = (segments_of(document(t), tokenizer)[0] for t in ("“ it ’s ”", '" it \'s "'))
    assert curly.subword_ids.tolist() == straight.subword_ids.tolist()
