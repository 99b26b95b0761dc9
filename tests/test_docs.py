"""The manual's commands and code run as printed, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def test_the_tutorial_the_stages_and_the_python_page_run_in_turn(
    tmp_path, monkeypatch, command, capsys
):
    monkeypatch.chdir(tmp_path)
    for line in "".join(
        blocks("docs/tutorial.md", "sh") + blocks("docs/stages.md", "sh")
    ).splitlines():
        program, *words = shlex.split(line)
        if program == "python":
            runpy.run_path(ROOT / words[0], run_name="__main__")
        else:
            command(*words)
    assert pd.read_csv("answers.csv")["predicted"].tolist() == ["wave"]
    for code in blocks("docs/python.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.splitlines()[-2:] == ["['wave']", "(150, 2)"]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        text = target.read_text(encoding="utf-8") if anchor and target.exists() else ""
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
        if not target.exists() or (anchor and anchor not in anchors):
            broken.append(link)
    assert not broken
