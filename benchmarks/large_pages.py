"""Peak memory of a whole run, workers included, that reads eighteen pages of 5 MB. Linux only."""

import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from documents import watched
from standin import StandIn, article

WORDS = ["".join(random.Random(seed).choices("aeioubcdfghklmnprst", k=3 + seed % 7)) for seed in range(5000)]


def page(number):
    choice = random.Random(number)

    def sentence():
        return f"Tidal power at site {choice.randrange(9999)} {' '.join(choice.choices(WORDS, k=12))}."

    paragraphs = [" ".join(sentence() for _ in range(5)) for _ in range(8800)]
    return article(f"Tidal power, part {number}", *paragraphs)


def main():
    world = StandIn()
    world.pages = {f"/{number}": page(number) for number in range(18)}
    unread = list(world.pages)
    world.results = lambda query: [{"url": world.url(unread.pop(), n), "title": query} for n in range(6)]
    print(f"pages of up to {max(map(len, world.pages.values())) / 1e6:.2f} MB")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "footnoted", "tidal power", "--loops", "0"]
        print(watched(command, cwd=folder, env=os.environ | world.environment))
    print(f"{len(world.fetched)} pages fetched")
    world.close()


if __name__ == "__main__":
    main()
