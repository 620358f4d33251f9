"""What CorefQA may be told about a query and each span, besides what its encoder reads."""

import torch
from torch import Tensor, nn

from spanlink.networks.inputs import Inputs
from spanlink.networks.spans import Spans, tail_grid
from spanlink.networks.tensors import N_BUCKETS, bucket, rows

_WORDS_PER_STEP = 4  # so that the last bucket of distance starts at 256 words
_N_CATEGORIES = (N_BUCKETS, N_BUCKETS, 16)


class QueryFeatures(nn.Module):
    """A score for distance, speaker, shared words and overlap: the other systems' pair features.

    The query's own vectors weigh them, since a pronoun and a name look for different things.
    """

    def __init__(self, *, word_size: int, hidden_size: int, max_width: int) -> None:
        super().__init__()
        self.max_width = max_width
        self.hidden = nn.Linear(2 * word_size, hidden_size)
        self.output = nn.Linear(hidden_size, sum(_N_CATEGORIES))
        nn.init.zeros_(self.output.weight)
        with torch.no_grad():  # the further away, the less likely
            self.output.bias.zero_()[:N_BUCKETS] = torch.linspace(0, -4, N_BUCKETS)

    def forward(self, words: Tensor, inputs: Inputs, queries: Spans) -> Tensor:
        """Score each span as the answer to each query, [n_queries, n_words * max_width]."""
        ends = torch.cat([rows(words, queries.heads), rows(words, queries.tails)], dim=1)
        weights = self.output(self.hidden(ends).relu()).float()
        for_words, for_sentences, for_bits = weights.split(_N_CATEGORIES, dim=1)

        # Until the tails come in, tensors are [n_queries, n_words].
        heads = torch.arange(len(words), device=words.device)
        sentences, speakers, spelling = inputs.sentence_ids, inputs.speaker_ids, inputs.spelling_ids
        steps = (queries.heads[:, None] - heads).abs() // _WORDS_PER_STEP
        n_sentences = (sentences[queries.heads, None] - sentences).abs()
        by_distance = for_words.gather(1, bucket(steps))
        by_distance = by_distance + for_sentences.gather(1, bucket(n_sentences))
        same_speaker = speakers[queries.heads, None] == speakers
        same_head = spelling[queries.heads, None] == spelling

        tails = tail_grid(len(words), self.max_width, words.device)
        same_tail = spelling[queries.tails, None, None] == spelling[tails]
        overlap = (queries.heads[:, None, None] <= tails) & (
            heads[:, None] <= queries.tails[:, None, None]
        )
        bits = (same_speaker + 2 * same_head)[:, :, None] + 4 * same_tail + 8 * overlap
        scores: Tensor = for_bits.gather(1, bits.flatten(1)).view_as(bits) + by_distance[:, :, None]
        return scores.flatten(1)
