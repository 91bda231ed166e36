"""Runs a Python check and records what it did with the repository's code, in the shape of `trace.Trace`.

This runs inside the sandbox on the repository's interpreter, so it keeps to Python 3.8 and to few imports.
"""

from __future__ import annotations

# ruff: noqa: PTH112, PTH113, PTH116, PTH123
import ast
import io
import json
import os
import sys
import threading
from functools import lru_cache
from importlib.machinery import ExtensionFileLoader
from types import CodeType, FrameType, ModuleType, TracebackType

from outline import Outline  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SCRIPT, ROOT, REPORT = "/gardener/check.py", "/work/", "/tmp/.gardener-trace"
KEPT = 2000


@lru_cache(maxsize=None)  # noqa: UP033
def in_repository(filename: str) -> bool:
    """A file that the script wrote or changed is not the repository's. The report was made just before it started."""
    if not filename.startswith(ROOT) or "/site-packages/" in filename:
        return False
    try:
        return os.stat(filename).st_ctime_ns < os.stat(REPORT).st_ctime_ns
    except OSError:
        return False


class Tracer:
    def __init__(self) -> None:
        self.outline = Outline()
        self.calls: dict[tuple[int, str], None] = {}
        self.prints: list[dict[str, Any]] = []
        self.errors: dict[str, dict[str, Any]] = {}
        self.places: dict[tuple[int, int], int] = {}
        self.positions: dict[int, list[Any]] = {}
        self.streams: list[Any] = []
        self.ran: set[int] = set()
        self.current: int | None = None
        self.native: tuple[Any, str] = (None, "")
        self.extensions: dict[str, str] = {}

    def statement(self, frame: FrameType, instruction: int) -> int:
        code = frame.f_code
        key = (id(code), instruction)
        if key not in self.places:
            line, column = frame.f_lineno, None
            if hasattr(code, "co_positions"):
                if id(code) not in self.positions:
                    self.positions[id(code)] = list(code.co_positions())
                found = self.positions[id(code)][max(instruction, 0) // 2]
                line, column = found[0] or line, found[2]
            self.places[key] = self.outline.statement_at(line, column)
        return self.places[key]

    def caller(self, frame: FrameType | None) -> tuple[int | None, bool]:
        """The script's statement that led here, unless by an import; and whether the way led through the repository."""
        through = False
        while frame and frame.f_code.co_filename != SCRIPT:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return None, False
            through = through or in_repository(frame.f_code.co_filename)
            frame = frame.f_back
        # Another thread's stack does not reach the script.
        return self.statement(frame, frame.f_lasti) if frame else self.current, through

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename == SCRIPT:
            return self.in_script
        if code.co_filename.startswith(ROOT) and code.co_name != "<module>":
            back = frame.f_back
            if not (back and back.f_code.co_filename.startswith(ROOT)) and in_repository(code.co_filename):
                self.called(back, f"{code.co_filename[len(ROOT) :]}: {code.co_name}")
        return None

    def called(self, frame: FrameType | None, name: str) -> None:
        statement, _ = self.caller(frame)
        if statement is not None and len(self.calls) < KEPT:
            self.calls[statement, name] = None

    def in_script(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.current = self.statement(frame, frame.f_lasti)
            self.ran.add(self.current)
        elif event == "exception" and len(self.errors) < 50:
            _, error, traceback = argument
            if isinstance(error, Exception) and not isinstance(error, (StopIteration, StopAsyncIteration)):
                described = self.describe(error, traceback)
                self.errors.setdefault(repr(described), described)
        return self.in_script

    def on_native(self, frame: FrameType, event: str, function: Any) -> None:
        """Functions of the repository's C extensions leave no frame, so they are seen from the profiler's hook."""
        if event in ("c_call", "c_exception"):
            module = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
            if file := self.extensions.get(module.rpartition(".")[2]):
                self.called(frame, name := f"{file}: {function.__name__}")
                if event == "c_exception":
                    self.native = ((frame.f_code, frame.f_lasti), name)

    def watch_extensions(self) -> None:
        load = ExtensionFileLoader.exec_module

        def loaded(loader: ExtensionFileLoader, module: ModuleType) -> None:
            load(loader, module)
            if in_repository(loader.path):
                self.extensions[loader.name.rpartition(".")[2]] = loader.path[len(ROOT) :]
                sys.setprofile(self.on_native)

        ExtensionFileLoader.exec_module = loaded  # type: ignore[method-assign, assignment]

    def describe(self, error: BaseException, traceback: Any) -> dict[str, Any]:
        statement, through, importing, deliberate = None, "", False, False
        while traceback:
            code, instruction = traceback.tb_frame.f_code, traceback.tb_lasti
            if code.co_filename == SCRIPT:
                statement, through = self.statement(traceback.tb_frame, instruction), ""
            elif in_repository(code.co_filename):
                importing = importing or (not through and code.co_name == "<module>")
                through = f"{code.co_filename[len(ROOT) :]}:{traceback.tb_lineno} in {code.co_name}"
                deliberate = traceback.tb_next is None and raises(code.co_filename, traceback.tb_lineno)
            if self.native[0] == (code, instruction):
                through = self.native[1]
            traceback = traceback.tb_next
        missing = isinstance(error, ModuleNotFoundError) and (getattr(error, "name", None) or "")
        return {
            "type": type(error).__name__,
            "message": message(error),
            "statement": statement,
            "through": "" if importing else through,
            "deliberate": deliberate,
            "missing": missing or "",
        }

    def listen(self, stream: Any) -> io.TextIOWrapper:
        tracer = self

        class Listened(io.TextIOWrapper):
            def write(self, text: str) -> int:
                written = super().write(text)
                statement, through = tracer.caller(sys._getframe(1))
                last = tracer.prints[-1] if tracer.prints else None
                if last and (last["statement"], last["through"]) == (statement, through):
                    last["text"] += text
                elif len(tracer.prints) < KEPT:
                    tracer.prints.append({"statement": statement, "through": through, "text": text})
                return written

        listened = Listened(stream.buffer, encoding="utf-8", errors="backslashreplace", write_through=True)
        # If the script puts another stream in its place, collecting this one would close the buffer under both.
        self.streams.append(listened)
        return listened

    def compiled(self) -> CodeType:
        with open(SCRIPT, encoding="utf-8-sig") as source:
            module: ast.Module = self.outline.read(ast.parse(source.read(), SCRIPT))
        code: CodeType = compile(module, SCRIPT, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return code

    def run(self) -> tuple[bool, BaseException | None]:
        """Whether the script reached its end, and the exception that it ended with."""
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__, sys.argv, sys.path[:1] = SCRIPT, [SCRIPT], []
        main.__dict__["__echo__"] = sys.displayhook
        sys.stdout, sys.stderr = self.listen(sys.stdout), self.listen(sys.stderr)
        self.watch_extensions()
        sys.meta_path.append(OwnMetadata())
        try:
            code = self.compiled()
            threading.settrace(self.on_call)
            sys.settrace(self.on_call)
            if awaiting := eval(code, main.__dict__):
                import asyncio

                asyncio.run(awaiting)
        except SystemExit as stop:
            top = from_script(stop)
            at_the_end = top is not None and self.statement(top.tb_frame, top.tb_lasti) >= self.outline.last
            return at_the_end and not stop.code, stop
        except BaseException as error:
            return False, error
        finally:
            sys.settrace(None)
            sys.setprofile(None)
        return True, None


def from_script(error: BaseException) -> TracebackType | None:
    """The traceback without the tracer's own frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != SCRIPT:
        frames = frames.tb_next
    return frames


def raises(filename: str, line: int) -> bool:
    import linecache

    # `raise error` only passes on what was caught.
    words = linecache.getline(filename, line).split()
    return words[:1] == ["raise"] and len(words) > 1 and not (words[1].isidentifier() and words[1].islower())


class OwnMetadata:
    """Lets a package that was never installed ask importlib.metadata for its version. A real record comes first."""

    def find_spec(self, *arguments: Any) -> None:
        return None

    def find_distributions(self, context: Any = None) -> Any:
        name = getattr(context, "name", None) or ""
        places = (ROOT + folder + name.replace("-", "_").lower() for folder in ("", "src/", "lib/"))
        if not (name and any(os.path.isdir(place) or os.path.isfile(place + ".py") for place in places)):
            return
        from importlib.metadata import PathDistribution
        from pathlib import Path

        class Own(PathDistribution):
            def read_text(self, filename: Any) -> str | None:
                return f"Name: {name}\nVersion: 0.0.0\n" if filename == "METADATA" else None

        yield Own(Path(ROOT, f"{name}-0.0.0.dist-info"))


def message(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def main() -> None:
    tracer, process, system = Tracer(), os.getpid(), os.uname()
    # Kept under other names, since the script becomes `__main__` and the repository may have an `outline`.
    for name in ("__main__", "outline", "parts"):
        sys.modules[f"gardener {name}"] = sys.modules.pop(name)
    open(REPORT, "w").close()
    finished, ending = tracer.run()
    failure = None if isinstance(ending, SystemExit) else ending
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    report = {
        "system": f"{system.sysname} {system.machine}",
        "interpreter": f"Python {sys.version.split()[0]}",
        "statements": tracer.outline.statements,
        "ran": tracer.outline.with_rest_of_line(tracer.ran | {statement for statement, _ in tracer.calls}),
        "calls": list(tracer.calls),
        "prints": tracer.prints,
        "errors": list(tracer.errors.values()),
        "uncaught": tracer.describe(failure, failure.__traceback__) if failure else None,
        "finished": finished,
        "imported": [file[len(ROOT) :] for file in files if isinstance(file, str) and in_repository(file)][:20],
    }
    if os.getpid() == process:
        # Half of a surrogate pair would not be valid text.
        with open(REPORT, "w", encoding="utf-8", errors="replace") as file:
            file.write(json.dumps(report, ensure_ascii=False, separators=(",", ":")))
    if failure:
        import traceback

        traceback.print_exception(type(failure), failure, from_script(failure))
        sys.exit(1)
    if ending:
        raise ending


if __name__ == "__main__":
    main()
