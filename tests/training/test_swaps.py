from spanlink.training.data.swaps import swapped
from support import marked

DOCUMENTS = [
    marked("[1 Mrs. Ann Lee] lost [1 her] map, so [2 [1 her] son] helped [1 her]. [1 Ann] smiled."),
    marked("[1 Tom Hale] came. [1 He] said that it was [1 his]."),
]


def test_gender_changes_pronouns_titles_nouns_and_given_names():
    copies = swapped(DOCUMENTS, "gender", seed=0)
    assert [" ".join(copy.words) for copy in copies] == [
        "Mr. Tom Lee lost his map , so his daughter helped him . Tom smiled .",
        "Ann Hale came . She said that it was hers .",
    ]
    assert [copy.clusters for copy in copies] == [found.clusters for found in DOCUMENTS]


def test_names_change_places_and_a_copy_without_a_change_is_left_out():
    copies = swapped([*DOCUMENTS, marked("[1 It] broke [1 itself].")], "names", seed=0)
    assert [" ".join(copy.words[:3]) for copy in copies] == ["Mrs. Ann Hale", "Tom Lee came"]
