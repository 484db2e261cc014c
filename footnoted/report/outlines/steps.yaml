sections:
  - title: Summary
    guidance: >
      Open with the approach to take, and the safest way to carry it out. Then say what it assumes and what is
      needed before starting.
    words: 120
  - title: Steps
    guidance: >
      A numbered list in the order of doing, each step led by its action in bold, then why and how. If the task
      has phases, such as setting up and recovering, give each a subheading and its own list. Write out every
      command and setting that the reader must type in a code block, whole and ready to copy, with an example
      value for the reader's own case, and placeholder paths that cannot be taken for live ones. Use only
      commands and settings that the facts give. End with how to tell that it worked.
    words: 850
  - title: Pitfalls
    guidance: Bullets on what goes wrong and how to avoid it, the gravest first, and any alternative worth knowing.
    words: 250
    optional: true
