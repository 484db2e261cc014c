sections:
  - guidance: >
      Give a direct answer with no headings: the result in bold, then the figures or facts that it rests on,
      and anything that qualifies it or helps to read it.
    words: 150
