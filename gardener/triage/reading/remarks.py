"""The comments in an example, where people note what a line gave and which line is the wrong one."""

import re

from gardener.triage.reading.outputs import Outputs, outputs_in_comment, same_output

_COMMENT = re.compile(r"(?:^| )(?:#|//) ?(.*)$")
COMPLAINT = re.compile(r"(?i)wrong|(?<!as )expect|should|\bbug|\bbad\b|incorrect|not (?:good|ok|right|correct)|<-")


def remark_split(line: str) -> tuple[str, str]:
    """A line's code and its comment."""
    match = _COMMENT.search(line)
    code = line[: match.start()] if match else line
    return (code, match[1]) if match and code.count('"') % 2 == code.count("'") % 2 == 0 else (line, "")


def last_statement(code: str) -> str:
    """The last line that is not only a comment, without its comment."""
    statements = (remark_split(line)[0].strip() for line in reversed(code.split("\n")))
    return next(filter(None, statements), code)


def closing_remarks(code: str) -> list[str]:
    """The comments on and after the last line of code."""
    remarks: list[str] = []
    for line in reversed(code.split("\n")[-10:]):
        statement, remark = remark_split(line)
        remarks[:0] = [remark] if remark else []
        if statement.strip():
            break
    return remarks


def up_to_the_complaint(code: str, stated: Outputs) -> str:
    """A list of calls, each with its result, up to the first whose result is the wrong one."""
    lines = code.split("\n")
    for index, line in enumerate(lines):
        statement, remark = remark_split(line)
        if remark and re.fullmatch(r"[\w.]+\(.*\);? *", statement) and statement.count("(") == statement.count(")"):
            noted = outputs_in_comment(remark)
            both = noted.actual and noted.expected and not same_output(noted.actual, noted.expected)
            if both or same_output(noted.actual or remark, stated.actual):
                return "\n".join(lines[: index + 1])
    return code
