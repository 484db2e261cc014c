"""The checking engine: from claims, their evidence and a judge to verdicts. It knows nothing of runs."""
