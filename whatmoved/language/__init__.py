"""Reading English questions by their parts: words are tagged, tags form phrases, and cues set the topic."""

from whatmoved.language.conversation import Turn, read_turn
from whatmoved.language.meaning import Filter, Phrase, Query, Whereabouts
from whatmoved.language.questions import read_question
from whatmoved.language.situations import read_situation, split_situation
from whatmoved.language.tagger import Tagger

__all__ = [
    "Filter",
    "Phrase",
    "Query",
    "Tagger",
    "Turn",
    "Whereabouts",
    "read_question",
    "read_situation",
    "read_turn",
    "split_situation",
]
