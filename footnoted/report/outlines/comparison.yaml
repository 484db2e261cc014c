sections:
  - title: Verdict
    guidance: >
      Open with the choice, in bold. Then give the deciding reasons for this reader's case, and the
      assumption that would change the choice.
    words: 130
  - title: Comparison
    guidance: >
      One Markdown table, with a row for each criterion, a column for each thing compared, and a last
      column that names the best fit. Cells are a few words. Cite in every cell, and write
      "not established" where the facts are silent.
    words: 250
  - title: Trade-offs
    guidance: >
      A ### subheading for each criterion, the deciding ones first. Explain what the table cannot: how each
      thing works, and what follows for the reader's case. End each with its verdict.
    words: 850
    optional: true
  - title: What to do
    guidance: Concrete next steps with the choice, and when each of the others would be the better one.
    words: 220
    optional: true
