"""Ways to look at a page that a reader has read."""


def texts(page):
    return [sentence.text for sentence in page.sentences]


def sentence_with(page, words):
    [found] = [sentence for sentence in page.sentences if words in sentence.text]
    return found
