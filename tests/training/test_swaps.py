from spanlink.training.data.swaps import each_swapped
from support import marked

DOCUMENTS = [
    marked("[1 Mrs. Ann Lee] lost [1 her] map, so [2 [1 her] son] helped [1 her]. [1 Ann] smiled."),
    marked("[1 Tom Hale] came. [1 He] said that it was [1 his]."),
]


def test_gender_changes_pronouns_titles_nouns_and_given_names():
    copies = each_swapped(DOCUMENTS, "gender", seed=0)
    assert [" ".join(copy.words) for copy in copies] == [
        "Mr. Tom Lee lost his map , so his daughter helped him . Tom smiled .",
        "Ann Hale came . She said that it was hers .",
    ]
    assert [copy.clusters for copy in copies] == [found.clusters for found in DOCUMENTS]


def test_names_change_places():
    copies = each_swapped(DOCUMENTS, "names", seed=0)
    assert [" ".join(copy.words[:3]) for copy in copies] == ["Mrs. Ann Hale", "Tom Lee came"]
