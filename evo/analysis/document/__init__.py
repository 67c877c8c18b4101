"""What a report is made of, and the formats that it is written in. All its text is plain text."""

from evo.analysis.document.blocks import Block, Code, Column, Heading, Notes, Paragraph, Picture, Table
from evo.analysis.document.formats import to_csv, to_markdown
from evo.analysis.document.latex import to_latex

__all__ = [
    "Block",
    "Code",
    "Column",
    "Heading",
    "Notes",
    "Paragraph",
    "Picture",
    "Table",
    "to_csv",
    "to_latex",
    "to_markdown",
]
