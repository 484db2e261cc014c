"""How much a model may think at each step. Thinking is billed, and counts against a reply's cap."""

EFFORT_OF_CALL = {
    "plan": "medium",
    "write": "medium",
    "decision": "medium",
    "check": "low",
    "rewrite": "low",
    "cells": "low",
}
OTHER_CALLS = "none"  # Such as picking sentences.

# Tokens added to the cap. Even "none" gets some, because some models think whatever they are told.
ROOM_TO_THINK = {"none": 2000, "minimal": 2000, "low": 4000, "medium": 16_000, "high": 25_000}
SMALL_WINDOW = 8192  # Up to here, the window is better spent on evidence.


def effort_within(room: int, wanted: str) -> str:
    """The wanted level, or a lower one if its thinking would leave nothing of `room` for the answer."""
    if room < 1000:
        return "none"
    return "low" if wanted == "medium" and room < ROOM_TO_THINK["low"] else wanted
