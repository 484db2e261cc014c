"""What the page calls a run."""

import pytest
from served import served


@pytest.mark.parametrize(
    ("first_line", "title"),
    [
        ("# **Weir** note", "Weir note"),
        ("**Short answer:** see [the _weir_](#weir)", "Short answer: see the weir"),
        ("On max_wal_size and 2*3", "On max_wal_size and 2*3"),
    ],
)
def test_pasted_text_is_titled_by_the_words_of_its_first_line(world, first_line, title):
    with served() as client:
        run = client.until(client.begin("/api/verify", text=f"{first_line}\n\nThe weir has 14 gates."))
    assert (run["status"], run["topic"]) == ("done", title)
