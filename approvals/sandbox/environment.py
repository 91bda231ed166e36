"""An environment: what one set-up command left in /env, kept read-only for the checks that follow."""

import hashlib
import re
import sys
from typing import Self

from pydantic import BaseModel, ConfigDict

from approvals.sandbox.project import Project

# Well-known packages that are imported by another name.
DISTRIBUTIONS = {
    **{"attr": "attrs", "bs4": "beautifulsoup4", "cv2": "opencv-python-headless", "dateutil": "python-dateutil"},
    **{"dotenv": "python-dotenv", "jwt": "PyJWT", "PIL": "pillow", "pkg_resources": "setuptools", "yaml": "PyYAML"},
    **{"Crypto": "pycryptodome", "git": "GitPython", "OpenSSL": "pyOpenSSL", "sklearn": "scikit-learn"},
}
PYTHON_NAME = re.compile(r"[A-Za-z]\w{0,63}(?=\.|\Z)", re.ASCII)
NODE_NAME = re.compile(r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]{0,63}(?=/|\Z)", re.ASCII)


class Environment(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    script: str
    # Where the set-up runs, and a hash of the dependency files there.
    revision: str
    dependencies: str
    # Runs on each revision before a check, with no network.
    build: str = ""
    # Packages that one check imports and the project does not ask for.
    extras: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.dependencies}\n{self.script}".encode()).hexdigest()[:16]

    @property
    def uses_python(self) -> bool:
        return bool(re.search(r"\b(pip3?|python3?|uv|poetry|make)\b", self.script))

    @classmethod
    def of(cls, project: Project) -> Self | None:
        command = project.checkout.repository.setup_command.replace("\r\n", "\n").strip() or project.setup_suggest()
        return cls._for(project, script=command, build=project.build_suggest()) if command else None

    @classmethod
    def _for(cls, project: Project, *, script: str, build: str, extras: tuple[str, ...] = ()) -> Self:
        dependencies = project.dependencies_hash()
        return cls(script=script, revision=project.revision, dependencies=dependencies, build=build, extras=extras)

    @classmethod
    def supplying(cls, missing: str, *, project: Project, language: str, tried: Self | None) -> Self | None:
        """The next environment to offer after an import failed, if one could help.

        A package that only a report names gets an environment of its own, so it never reaches other checks.
        """
        named = (NODE_NAME if language == "node" else PYTHON_NAME).match(missing)
        if language == "python" and named and named[0] in sys.stdlib_module_names:
            return None
        if not named or named[0] in project.names or missing in project.names:
            return None if tried else cls.of(project)
        package = DISTRIBUTIONS.get(named[0], named[0]) if language == "python" else named[0]
        if not tried and project.declares(package) and (own := cls.of(project)):
            return own
        if tried and package in tried.extras:
            return None
        install = "npm install --no-save --ignore-scripts" if language == "node" else "pip install --only-binary :all:"
        script = "\n".join([*([tried.script] if tried else []), f"{install} {package}"])
        build, extras = (tried.build, tried.extras) if tried else ("", ())
        return cls._for(project, script=script, build=build, extras=(*extras, package))
