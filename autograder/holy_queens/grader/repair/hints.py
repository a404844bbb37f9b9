"""What a student reads about each kind of slip, and about its price."""

REASONS = {
    "corner": "It shows only in a corner case, or in the form of the result.",
    "slip": "It is one slip.",
    "misconception": "It is one misunderstanding.",
    "missed_idea": "It misses a central idea of the question.",
}
# By kind of edit. None of them gives the edit away.
HINTS = {
    "comparison": "Try the comparison on this line by hand, for the values at its very edge.",
    "condition": "When exactly should the condition on this line hold?",
    "bound": "An index can leave its range at both ends. Do you check both?",
    "sign": "Work out the arithmetic on this line by hand, for a small input.",
    "value": "Is each number or constant on this line the one that you mean?",
    "off by one": "Is a number on this line one too many or too few? Try its first and last use.",
    "name": "Is each name on this line the one that you mean?",
    "exchange": "Two names are mixed up, here or where they get their values. Which two?",
    "pairs": "Print what this loop runs over. Is each item one pair of indices?",
    "swap": "Are the parts of this line in the right order?",
    "item": "Count the items here. Is each that you need there, once?",
    "jump": "After this line, where should your code go on?",
    "result": "What exactly should this line hand back?",
    "stray part": "Is each part of this line needed?",
    "stray statement": "What is this line for, and what does it undo or cut short?",
    "missing statement": "What else has to happen here?",
    "order": "In which order do this step and its neighbour have to happen?",
    "missing part": "Does this line do all that it has to?",
    "expression": "Work this line out by hand, for a small input. Is that what you need?",
    "brackets": "In which order does Python work out the parts of this line?",
    "missing call": "Has everything been done that this part relies on?",
}
# These say more than the code's behaviour can, so they give the mistake its name and hint.
TELLING = {
    "syntax": ("a syntax error", ""),
    "stub": ("the stub is still there", "Which line of the handout was your code to replace?"),
    "self": ("`self` is missing or out of place", "Which of these names belong to the instance?"),
    "import": ("an import is missing", "Where does this name come from?"),
    "call": (
        "a call is not written as one",
        "Which names here are functions? Only brackets call one.",
    ),
    "argument": (
        "a call has the wrong arguments",
        "Which arguments does the function on this line take, and which do you give it?",
    ),
    "instance": ("one object is taken for another", "Which object does this line work on?"),
    "shared state": (
        "one call affects the next",
        "How often is this value made, and which calls share it?",
    ),
    "stale value": ("a value is out of date", "When was this value last worked out?"),
    "step": ("a loop does not move on", "From where should each turn take its next step?"),
    "return": (
        "a result is not handed back",
        "This line works something out. How does the caller get to know it?",
    ),
    "missing copy": (
        "the original is changed, where a copy is needed",
        "After this line, do you hold a second value, or a second name for the same one?",
    ),
    "stray copy": (
        "a copy is changed, and not the original",
        "Which array has to hold the result in the end?",
    ),
    "truth test": (
        "a result is used as a condition",
        "An array is neither true nor false. How else can you tell a result from no result?",
    ),
    "assignment": (
        "an assignment does not do what it should",
        "Which side of this line should change, and which side does?",
    ),
    "hidden builtin": (
        "a name of Python's own is given another value",
        "What did this name mean before this line ran?",
    ),
    "last return": (
        "the function can end without a result",
        "What does it hand back if it gets past this line?",
    ),
    "early return": ("a loop ends too soon", "How many turns can this loop take?"),
    "empty input": ("a corner case is missed", "What is the smallest input that it can be given?"),
    "empty test": (
        "a test holds for only one kind of sequence",
        "Is this true for everything that it should be true for?",
    ),
    "no result": (
        "a call that gives None is used for its result",
        "Does this call make a new value, or change the one that is there?",
    ),
    "item for list": ("an item is taken for a list", "What kind of value is each part here?"),
    "kind of result": ("the result is of another kind", "Which type does the question ask for?"),
    "dropped result": (
        "the result of a call is not kept",
        "Does this call make a new value, or change the one that is there?",
    ),
    "indentation": (
        "a line is in the wrong block",
        "How often should this line run, and under which loop or condition does it stand?",
    ),
}
