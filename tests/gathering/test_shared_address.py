"""A user's function may give its own text under the address of a page that the web has given too."""

import pytest
from standin import article

import footnoted


@pytest.mark.parametrize("parts", [[], ["turbine erosion"]])
@pytest.mark.parametrize("context", [8_192, 64_000])
def test_its_text_shapes_no_web_query(world, parts, context):
    world.pages = {"/turbines": article("Turbines", "Tidal turbine erosion is caused by sand.")}
    notes = " ".join(f"Note {n} says that Zanzibar tidal silt needs dredging." for n in range(5))

    def own_notes(query):
        return [{"url": world.url("/turbines"), "title": "Notes", "text": notes}] if "silt" in query else []

    queries = ["tidal silt", "silt dredging", "tidal dredging"]
    world.parts = parts
    world.script["decision"] = {"action": "research", "gaps": ["Is silt dredged?"], "queries": queries}
    footnoted.research("tidal turbine erosion", search=["searxng", own_notes], context=context, loops=3)
    *open_decisions, _ = world.prompts("decision")
    assert "tidal silt" in world.queries
    assert "Zanzibar" not in "".join([*open_decisions, *world.prompts("plan"), *world.prompts("step")])
