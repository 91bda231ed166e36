"""A digest's parts, which become both its Markdown and its page."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from django.conf import settings

PAGE_ROWS = 25


@dataclass(frozen=True)
class Cell:
    text: str
    link: str = ""  # a path on this site, or a whole address
    form: Literal["text", "code", "badge", "label"] = "text"


@dataclass(frozen=True)
class Figure:
    name: str
    value: int | str
    link: str
    tone: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[Cell]]
    link: str = ""  # to the whole list


@dataclass(frozen=True)
class Section:
    title: str
    lead: str = ""
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def markdown_write(title: str, lead: str, sections: list[Section]) -> str:
    blocks = [f"# {_escaped(title)}", _escaped(lead)]
    for section in sections:
        figures = [f"- {figure.name}: {_cell(Cell(str(figure.value), figure.link))}" for figure in section.figures]
        blocks += [f"## {section.title}", _escaped(section.lead), "\n".join(figures)]
        for table in section.tables:
            rows = [table.headers, ["---"] * len(table.headers), *([*map(_cell, row)] for row in table.rows)]
            if table.rows:
                blocks += [f"### {table.title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cell(cell: Cell) -> str:
    literal = cell.form in ("code", "badge") and re.fullmatch(r"[\w./+-]+", cell.text, re.ASCII)
    text = f"`{cell.text}`" if literal else _escaped(cell.text)
    return f"[{text}]({settings.SITE_URL if cell.link.startswith('/') else ''}{cell.link})" if cell.link else text


def _escaped(text: str) -> str:
    """One line that is only text, also when it is pasted into GitHub: no markup, link, cell border or mention."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    line = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", line).replace("@", "＠").replace("://", ":∕∕")
    line = re.sub(r"(?i)(?<=www)\.", "․", line)
    return re.sub(r"(?<=\w)#(?=\d)", "＃", line)  # OWNER/NAME#1 would leave a backlink in another repository.


def page_data(sections: list[Section]) -> list[dict[str, Any]]:
    def table_data(table: Table) -> dict[str, Any]:
        shown = Table(table.title, table.headers, table.rows[:PAGE_ROWS], table.link)
        return asdict(shown) | {"more": len(table.rows) - len(shown.rows)}

    return [
        asdict(Section(section.title, section.lead, section.figures))
        | {"tables": [table_data(table) for table in section.tables if table.rows]}
        for section in sections
    ]
