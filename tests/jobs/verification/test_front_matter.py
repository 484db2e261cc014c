"""Lines between two rules at the top of a document are front matter, unless they cite."""

from standin import article

import footnoted


def verified(world, top):
    world.pages["/weir"] = article("The weir", "The weir has 14 gates.")
    text = f"---\n{top.format(url=world.url('/weir'))}\n---\n\nThe river runs north."
    return footnoted.verify(text.encode(), name="answer.md", model="none")


def test_a_note_that_cites_by_a_link_is_checked(world):
    result = verified(world, "Note: The weir has 41 gates ([survey]({url})).")
    assert not result.ok and "41 gates" in result.problems[0].text


def test_an_address_among_the_fields_is_no_citation(world):
    result = verified(world, "title: The 41 gates\ntags: [weirs, rivers]\ncanonical: {url}")
    assert [claim.text for claim in result.claims] == ["The river runs north."]
