from decimal import Decimal

from footnoted.language.figures import values_in
from footnoted.language.names import names_in


def test_values_are_the_same_in_every_spelling():
    assert values_in("$3.5B, 1.200 and −4% on 5 May 2020") == {3_500_000_000, 1200, -4, 5, 2020}
    assert values_in("35亿 on 2020-05-05") == values_in("3,5 Milliarden am 5. Mai 2020")
    assert values_in("244 777Xs") == {244, 777}
    assert values_in("one of 0.10") == {Decimal("0.1")}


def test_names_come_as_written_and_in_order():
    text = "Yesterday it rained. The Bank of England hired José Núñez from NASA. Prices rose in Paris."
    assert names_in(text) == ["Bank of England", "José Núñez", "NASA", "Paris"]
    assert names_in("Marie Curie") == ["Marie Curie"]
