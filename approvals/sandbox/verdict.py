"""The verdict, derived from what a check did. No model has a say in it."""

import re
from dataclasses import dataclass, replace

from approvals.sandbox import matching
from approvals.sandbox.check import ANY_ERROR, Check, Verdict
from approvals.sandbox.job import Finished
from approvals.sandbox.trace import Error, Trace

OWN_DOING = "The script produces the symptom itself; it does not come from the repository's code."
NOT_CALLED = "The script never called the repository's code."

# Raised on purpose, but to say that the library itself went wrong.
INTERNAL = re.compile(r"(?i)^AssertionError|unreachable|internal error|(never|not|n't) (happen|occur)|please report")


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str
    observed: str = ""
    # Where in the repository the exception came from, and whether a `raise` or `throw` there made it.
    through: str = ""
    deliberate: bool = False
    # A module that could not be imported.
    missing: str = ""
    # Inconclusive, but the symptom did not appear. That is a pass if another revision shows it here.
    absent: bool = False


def _unsure(reason: str, observed: str = "", missing: str = "") -> Finding:
    return Finding("inconclusive", reason, observed, missing=missing)


def verdict_derive(check: Check, finished: Finished, trace: Trace | None, *, uses_checkout: bool = False) -> Finding:
    if finished.problem:
        found = _unsure(f"The check did not finish: {finished.problem}.")
    elif check.language == "shell":
        found = _by_output(check, finished) if uses_checkout else _unsure("The script names nothing in the repository.")
    elif trace:
        found = _by_trace(check, finished, trace)
    else:
        found = _unsure(f"The interpreter ended with status {finished.exit_status} and left no trace of what ran.")
    if found.verdict == "not_reproduced" and (other := matching.platform_other(check.platform)):
        found = Finding("inconclusive", f"The check passed on Linux, but the report is about {other}.", absent=True)
    return replace(found, observed=(found.observed or finished.output.strip())[-1000:].replace("\0", ""))


def _by_trace(check: Check, finished: Finished, trace: Trace) -> Finding:
    last = trace.uncaught
    if last and last.missing:
        file = last.missing.removeprefix("/work/")
        lacking = f"The module {file[:100]} is not installed."
        if file != last.missing or file.startswith("."):
            lacking = f"The file {file[:100]} is missing. A build may have to make it."
        return _unsure(lacking, str(last), last.missing)
    if last and last.type.endswith(("SyntaxError", "IndentationError", "TabError")) and not trace.ran:
        return _unsure("The example has a syntax error.", str(last))
    if not trace.calls:
        return _unsure(f"{NOT_CALLED} It ended with {last.type[:100]}." if last else NOT_CALLED, str(last or ""))
    if check.last_only:
        trace = trace.model_copy(update={"prints": trace.closing_prints()})
        finished = replace(finished, output="".join(printed.text for printed in trace.prints))
    errors = [*filter(None, [last]), *trace.errors]
    if found := (
        _output_appears(check, finished, trace)
        if check.symptom.kind == "output"
        else _error_appears(check, trace, errors)
    ):
        return found
    if last:
        return _unsure(f"The check ended with {last.type[:100]}, which is not the reported symptom.", str(last))
    if not trace.finished:
        return _unsure(f"The check exited with status {finished.exit_status} before its end.")
    return _expected_appears(check, finished, trace)


def _error_appears(check: Check, trace: Trace, errors: list[Error]) -> Finding | None:
    symptom = check.symptom
    asserted = symptom.kind == "assertion" or matching.type_name(symptom.exception) == "AssertionError"
    own = None
    for error in errors:
        failed_assertion = asserted and error.type == "AssertionError" and not error.through
        if failed_assertion and trace.kind(error.statement) == "assert" and error.statement in trace.dependent:
            return Finding(
                "reproduced", "The repository's code was called and the assertion about it failed.", str(error)
            )
        if failed_assertion:
            own = error
        elif (
            symptom.kind == "exception"
            and not error.missing
            and matching.error_matches(symptom, error.type, error.message)
        ):
            if error.through and not _handed_in(error, trace):
                what = error.type[:100] if symptom == ANY_ERROR else "The reported exception"
                reason = f"{what} came through {error.through[:200]}."
                deliberate = error.deliberate and not INTERNAL.search(str(error))
                return Finding("reproduced", reason, str(error), error.through[:200], deliberate)
            own = error
    return _unsure(OWN_DOING, str(own)) if own else None


def _handed_in(error: Error, trace: Trace) -> bool:
    """Whether the script made this exception, for the repository's code to raise."""
    return any(
        error.type in one.names + one.passed and error.message.strip("'") in one.literals + one.arguments
        for one in trace.statements
    )


def _output_appears(check: Check, finished: Finished, trace: Trace) -> Finding | None:
    wrong, right = check.symptom.text, check.expected_output
    lines = matching.lines_telling(wrong, right)
    if not matching.shows(finished.output, wrong, lines):
        return None
    if matching.shows(finished.output, right, lines) and not matching.shows(wrong, right, lines):
        contained = matching.shows(right, wrong, lines)
        return None if contained else _unsure("Both the reported and the expected output appeared.")
    if not matching.shows("".join(printed.text for printed in trace.prints), wrong, lines):
        return _unsure("The reported output appeared, but it could not be traced to the repository's code.")
    if not _from_repository(wrong, trace, lines):
        return _unsure(OWN_DOING)
    return Finding("reproduced", "The repository's code was called and gave the reported output.")


def _from_repository(wanted: str, trace: Trace, lines: matching.Lines) -> bool:
    """Whether this output needed the repository's code: the script's own words are not enough to make it."""
    trusted = trace.dependent - trace.reached_by(lambda literal: matching.shows(literal, wanted, lines))
    own: list[str] = []
    theirs: list[str] = []
    for printed in trace.prints:
        (theirs if printed.through or printed.statement in trusted else own).append(printed.text)
    if matching.shows("".join(own), wanted, lines):
        return False
    # The script may add headings or labels, so it is enough that some of it came from the repository.
    text, whole = "".join(theirs), "\n".join(lines(wanted))
    return matching.shows(text, wanted, lines) or any(part and part in whole for part in set(lines(text)))


def _expected_appears(check: Check, finished: Finished, trace: Trace) -> Finding:
    symptom, right = check.symptom, check.expected_output
    if symptom.kind != "output":
        if matching.error_written(symptom, "".join(one.text for one in trace.prints if not one.through)):
            return _unsure(OWN_DOING)
        if matching.error_written(symptom, finished.output):
            return _unsure("The reported error was printed, but it did not reach the script as an exception.")
        swallowed = [error for error in trace.errors if error.through or error.statement in trace.callers]
        if swallowed and (symptom.kind == "exception" or trace.kind(swallowed[0].statement) == "assert"):
            return _unsure(f"The script caught {swallowed[0].type[:100]}, which is not the reported symptom.")
    if symptom.kind == "assertion" and not any(trace.kind(index) == "assert" for index in trace.dependent & trace.ran):
        return _unsure("No assertion about the repository's code ran.")
    if right.strip() or symptom.kind == "output":
        lines = matching.lines_telling(symptom.text, right)
        if not matching.shows(finished.output, right, lines):
            return _other_output(check, finished, trace)
        if not _from_repository(right, trace, lines):
            return _unsure("The script prints the expected output itself.")
    return Finding("not_reproduced", "The repository's code was called, and the check ran to its end as expected.")


def _other_output(check: Check, finished: Finished, trace: Trace) -> Finding:
    """Many reports give just one of the two outputs."""
    wrong, right, output = check.symptom.text.strip(), check.expected_output.strip(), finished.output
    if check.symptom.kind == "output" and not right:
        reason = "The reported output did not appear, and the report does not say which would be right."
        return Finding("inconclusive", reason, absent=True)
    one_value = check.symptom.kind == "output" and len(trace.prints) == 1 and not wrong
    if one_value and matching.plainly_differs(output, right) and _from_repository(output, trace, matching.lines_loose):
        return Finding("reproduced", "The repository's code was called and gave another output than the expected one.")
    return _unsure("Neither the reported symptom nor the expected output appeared.")


def _by_output(check: Check, finished: Finished) -> Finding:
    symptom, output, right = check.symptom, finished.output, check.expected_output
    lines = matching.lines_telling(symptom.text, right)
    if finished.exit_status in (126, 127):
        return _unsure("A command in the script was not found.")
    if symptom.kind == "output":
        seen = matching.shows(output, symptom.text, lines)
        written = bool(symptom.text.strip()) and symptom.text.strip() in check.script
    else:
        seen = matching.error_written(symptom, output) and matching.type_name(symptom.exception) in output
        written = matching.error_written(symptom, check.script)
    as_expected = matching.shows(output, right, lines)
    if seen and written:
        return _unsure("The symptom is spelled out in the script, so its output proves nothing.")
    if seen and not (as_expected and symptom.kind == "output"):
        return Finding("reproduced", "The reported symptom appeared (by output only).")
    if seen or finished.exit_status:
        return _unsure(f"The check ended with status {finished.exit_status}, and its output does not settle it.")
    if (right.strip() or symptom.kind == "output") and (not as_expected or right.strip() in check.script):
        return _unsure("Neither the reported symptom nor the expected output came from the repository.")
    return Finding("not_reproduced", "The check ran to its end as expected (by output only).")
