sections:
  - guidance: >
      Write exactly the kind of text that the topic asks for, laid out as such a text usually is, for the
      audience that it names. Put the answer first.
    words: 700
