import json
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from gardener.management.base import GardenerCommand
from memory.errors import GardenerError, SetupError


class Command(GardenerCommand):
    help = "Fit the weights for ranking and labels on the earlier part of tracker files, and write them as JSON."
    uses_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
        parser.add_argument("--output", type=Path, required=True, metavar="PATH")
        parser.add_argument("--share", type=float, default=0.5, help="how much of each file to fit on (0.5)")

    def handle(self, *, files: list[Path], output: Path, share: float, **_: Any) -> None:
        from memory.similar.embeddings import loader
        from memory.similar.fitting import weights_fit
        from memory.similar.services import DOWNLOAD_PATIENCE
        from memory.similar.trackers import tracker_read

        if not 0 < share <= 1:
            raise GardenerError("--share must be above 0 and at most 1.")
        if not output.parent.is_dir() or output.is_dir():
            raise GardenerError(f"{output} is not a file in a folder that exists.")
        trackers = [records[: int(share * len(records))] for records in map(tracker_read, files)]
        if (embedder := loader().get(DOWNLOAD_PATIENCE)) is None:
            raise SetupError(f"{loader().problem} Fitting needs it.")
        with self.progress("Fitting", "issues", 4 * sum(map(len, trackers))) as bar:
            models = weights_fit(trackers, embedder.embed, bar.update)
        fitted_on = [f"the first {len(each)} issues of {file.name}" for file, each in zip(files, trackers, strict=True)]
        output.write_text(json.dumps({"fitted on": fitted_on, "models": models}, indent=2) + "\n")
