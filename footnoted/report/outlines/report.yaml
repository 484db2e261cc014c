sections:
  - title: Executive Summary
    guidance: Open with the direct answer, then what it chiefly rests on and its main caveat.
    words: 150
  - title: Key Findings
    guidance: Bullets, each led by a short statement in bold, then its evidence. None repeats the summary.
    words: 280
  - title: Context
    guidance: Only the background and terms that a newcomer needs.
    words: 200
    optional: true
  - title: Evidence Review
    guidance: How good the evidence is, who reports it on which data and when, and where it is thin or disputed.
    words: 170
    optional: true
  - title: Detailed Analysis
    guidance: >
      The substance, under topical ### subheadings: how and why, with what the findings left out.
      Use a table to compare things.
    words: 1000
    optional: true
  - title: Implications
    guidance: What the reader should conclude, do or watch for, with no new facts.
    words: 200
    optional: true
