import json

import pandas as pd
import pytest

from roweisposes_cli.config import load_config
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.file_kinds import picture_metadata
from roweisposes_cli.core.outputs import claim
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.report import template
from roweisposes_cli.report.files import TEMPLATE, template_outputs

PAPER = load_config("paper")


@pytest.fixture
def table(few_clips, tmp_path, drawn, monkeypatch):
    monkeypatch.setattr(template, "MOST_FRAMES", 100)
    (tmp_path / "sheet-8.png").write_text(picture_metadata("sheet")["Creator"])
    summary = template.write_template(Corpus.of(few_clips, PAPER), PAPER, tmp_path)
    assert json.loads(json.dumps(summary))["frames"] == 100
    return tmp_path / TEMPLATE


def test_the_sheets_number_the_tables_rows_group_by_group(table, drawn):
    rows = pd.read_csv(table)
    numbers = [int(text) for texts in drawn.values() for text in texts if text.isdigit()]
    assert numbers == rows["number"].tolist() == list(range(1, 101))
    assert rows["group"].is_monotonic_increasing
    assert rows["pose"].isna().all()
    assert rows.groupby(["action", "subject"]).ngroups == 12
    assert not table.with_name("sheet-8.png").exists()


def test_a_sparsely_filled_table_trains_the_papers_method(table, few_clips, run):
    rows = pd.read_csv(table)
    rows["pose"] = rows["action"].where(rows["number"] % 3 == 0)
    rows.to_csv(table, index=False)
    labels = pd.read_parquet(
        run(few_clips, "paper", {"sequence.rounds": 2}, table) / "poses.parquet"
    )
    columns = ["clip", "frame", "pose"]
    assert labels[columns].to_numpy().tolist() == rows.dropna()[columns].to_numpy().tolist()


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_table_is_replaced_only_until_the_user_begins_it(table, separator):
    claim(template_outputs(table.parent))
    pd.read_csv(table).assign(pose=["stand"] + [""] * 99).to_csv(table, sep=separator, index=False)
    with pytest.raises(UserError, match="would replace"):
        claim(template_outputs(table.parent))
