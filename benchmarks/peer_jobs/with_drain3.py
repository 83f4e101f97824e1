"""Drain3 as it comes, on whole lines. With a second path, the group of each line is written there."""

import sys
from pathlib import Path

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

miner = TemplateMiner(config=TemplateMinerConfig())
with Path(sys.argv[1]).open(encoding="utf-8") as lines:
    groups = [miner.add_log_message(line.rstrip())["cluster_id"] for line in lines]
for output in sys.argv[2:]:
    Path(output).write_text("".join(f"{group}\n" for group in groups))
