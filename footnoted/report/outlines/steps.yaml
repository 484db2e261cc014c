sections:
  - title: Summary
    guidance: Open with the approach to take, then what it assumes and what is needed before starting.
    words: 120
  - title: Steps
    guidance: >
      A numbered list in the order of doing, each step led by its action in bold, then why and how. Give
      commands and settings as the facts do, in code blocks. End with how to tell that it worked.
    words: 800
  - title: Pitfalls
    guidance: Bullets on what goes wrong and how to avoid it, the gravest first, and any alternative worth knowing.
    words: 280
    optional: true
