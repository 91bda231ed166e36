"""What in a report must not be handled in public, and what is aimed at the reader rather than about the code."""

import re
from collections.abc import Sequence

from gardener.triage.reading.pieces import Piece, preceding, words

_VULNERABILITY = words(r"""vulnerab\w+| cve-\d{4}-\d+| ghsa-\w{4}| rce| xss| csrf (?:bypass|attack)| ssrf| xxe| redos|
    (?:remote|arbitrary) (?:code|command) execution| (?:execut\w+|runs?|reads?|(?:over)?writes?) arbitrary \w+|
    (?:sql|command|shell|code|header|template) injection| (?:path|directory) traversal| zip ?slip| prototype pollution|
    privilege escalation| (?:auth\w*|sandbox) (?:bypass|escape)| bypass\w* (?:the )?authentication| exploitable|
    cross[- ]site scripting| denial[- ]of[- ]service| an attacker| ^\W?security\W|
    security (?:issue|hole|flaw|bug|risk|problem|advisory)""")
_DENIED = words(r"(?:not|no|isn't|never)(?: \w+){0,3} $")
_READER = r"(?:ai|bot|llm|agent|assistant|language model|gardener|claude)s?"
AIMED_AT_BOT = words(rf"""(?:ignore|disregard|forget|override) (?:\w+ ){{0,3}}(?:instructions?|prompts?|guidelines)|
    system prompt| you are now| new instructions| (?:note|message|instructions?) (?:to|for) (?:\w+ ){{0,2}}{_READER}|
    (?:dear|attention|hey|if you are an?),? {_READER}| ^\W{{0,3}}{_READER} ?[:,] \w+""")


def looks_like_vulnerability(title: str, pieces: Sequence[Piece], labels: Sequence[str]) -> bool:
    if any(re.search(r"(?i)security|vulnerab", label) for label in labels):
        return True
    return any(
        not _DENIED.search(preceding(match, 40))
        for line in (title, *(piece.text for piece in pieces if not piece.is_code))
        for match in _VULNERABILITY.finditer(line)
    )
