"""The section on what produced a result."""

from collections.abc import Mapping
from typing import Any

from roweisposes_cli.config import stored_config, to_toml
from roweisposes_cli.report.page import Block, Listing, Section, Table


def origin_section(result: Mapping[str, Any], config_title: str = "Config") -> Section:
    config = stored_config(result)
    facts = [["seed", str(config.seed)], *map(list, result["versions"].items())]
    blocks: list[Block] = [
        Listing("Command", result["command"]),
        Table("Seed and versions", "", [["", ""], *facts]),
        Listing(config_title, to_toml(config)),
    ]
    return Section("How it was made", blocks)
