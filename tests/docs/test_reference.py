"""Every page: its links lead somewhere, and its commands and keys are ones that evo takes."""

import ast
import re
import shlex
from functools import reduce

import pytest

import evo
from evo.cli.arguments import make_parser
from evo.experiment import evo_yaml
from evo.experiment.composer import Composer, run_config
from evo.experiment.overrides import from_command_line
from evo.experiment.settings import flatten
from tests.docs.manual import PAGES, ROOT, blocks, commands, tokens

_NEED_MORE = re.compile(r"my_search|mine\.|--config-dir|hydra[/.]launcher|\$seed")
"""Examples with the reader's own files, or with an extra."""


def anchors(page):
    found = tokens(page)
    headings = [found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    inline = [child for each in tokens(page) for child in each.children or ()]
    return [link for each in inline if (link := each.attrs.get("href") or each.attrs.get("src"))]


def test_each_link_leads_to_a_file_and_a_heading_and_each_page_is_in_the_readme():
    broken = []
    for page in PAGES:
        for link in (each for each in links(page) if not each.startswith("https://")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
    assert {f"docs/{each.name}" for each in ROOT.glob("docs/*.md")} <= set(links(ROOT / "README.md"))


def test_each_file_of_evo_that_a_page_names_is_there():
    named = {path for page in PAGES for path in re.findall(r"`((?:evo|tests)/[\w/]+\.py)`", page.read_text())}
    assert named
    assert not [each for each in named if not (ROOT / each).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_is_one_that_evo_takes(page):
    for language, text in blocks(page):
        if language == "python":
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Attribute) and re.fullmatch(
                    r"evo(\.\w+)+", name := ast.unparse(node)
                ):
                    assert reduce(getattr, name.split(".")[1:], evo)
        elif language == "yaml" and re.search(r"^(agents|strategy|models):", text, re.MULTILINE):
            assert Composer([], files=[evo_yaml.EvoYaml.parse(text, ROOT / evo_yaml.NAME)]).single()
        for line in commands(text) if language == "sh" else ():
            if typed := re.fullmatch(r"(?:\w+=\S+ )*(?:python -m )?evo (.*)", line):
                check_command(shlex.split(typed[1]), compose=not _NEED_MORE.search(line))


def check_command(words, *, compose):
    arguments, rest = make_parser().parse_known_args(words)
    assert all(re.match(r"\+*[\w./]+=", each) for each in rest), words
    keys = [*getattr(arguments, "keys", ()), *rest]
    if compose and keys and arguments.command != "resume":
        composer = Composer([from_command_line(each, sweep="-m" in words) for each in keys if "=" in each])
        assert run_config(composer.first)


def test_the_page_on_configuration_has_every_key():
    told = re.findall(r"`([\w.]+)[`=]", (ROOT / "docs/configuration.md").read_text())
    presets = [
        f"{group}={file.stem}"
        for group in ("strategy", "router", "review", "executor", "models")
        for file in ROOT.glob(f"configs/{group}/*.yaml")
    ]
    keys = {key for preset in presets for key in flatten(run_config(Composer([preset]).first))}
    keys = {re.sub(r"\._target_$|(?<=weights)\..*", "", key) for key in keys}
    assert not sorted(
        key
        for key in keys
        if not {key, key.rpartition(".")[2]} & set(told) and key.split(".")[-1] not in ("fast", "strong")
    )
