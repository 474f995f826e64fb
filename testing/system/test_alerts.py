"""The shipped alert rules fire when they should, and only then, by Prometheus's own promtool."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

RULES = Path(__file__).resolve().parents[2] / "monitoring" / "alerts.yml"
STEADY, ONE_RISE = "5x30", "0x4 9x25"
ROOT_DROPS = 'nsMirrorQueueDrops{nsMirrorQueueHook="1"}'
ENTRIES, MAXIMUM = "nsMirrorConntrackEntries", "nsMirrorConntrackMaximum"
DROPS, EARLY_DROPS = "nsMirrorConntrackDrops", "nsMirrorConntrackEarlyDrops"
BACKLOG_DROPS = [f'nsPressureBacklogDropped{{nsPressureBacklogCpu="{cpu}"}}' for cpu in (0, 1)]
# Half an hour of samples, one a minute, and the alert that fires at its end.
CASES = [
    ({"nsMirrorMode": "2x30"}, "MirrorNotInUse"),
    ({"nsMirrorMode": "1x30"}, None),
    ({"nsMirrorPackageState": "1x30"}, None),
    ({"nsMirrorPackageState": "2x30"}, "PackageFellBack"),
    ({"nsMirrorPackageState": "1x27 2x2"}, None),
    ({"nsMirrorPackageState": "3x30"}, "PackageLacksFixes"),
    ({"nsMirrorStoreState": "2x30"}, "MirrorOutOfSync"),
    ({"nsMirrorStoreState": "1x27 2x2"}, None),
    ({"nsMirrorStoreState": "3x30"}, None),
    ({"nsMirrorStoreOverruns": "0+1x30"}, "MirrorLosesEvents"),
    ({"nsMirrorStoreOverruns": "0x27 9x2"}, None),
    ({"nsMirrorLongestStall": "3x29 2500"}, "AgentStalled"),
    ({"nsMirrorLongestStall": "40x30"}, None),
    ({"nsMirrorRequestsTimedOut": "0+1x30"}, "AgentRequestsTimeOut"),
    ({"nsMirrorRequestsTimedOut": ONE_RISE}, None),
    ({"nsMirrorIndexesState": "3x30"}, "IndexesUnsaved"),
    ({"nsMirrorIndexesState": "2x30"}, None),
    ({"nsMirrorHungMounts": "1x30"}, "MountHung"),
    ({"nsMirrorHungMounts": "0x29 1"}, None),
    ({ROOT_DROPS: "0+1000x30"}, "QueueDropsPackets"),
    ({ROOT_DROPS: "0+60x30"}, None),
    ({ROOT_DROPS: "900000x15 0x14"}, None),
    ({'nsMirrorQueueDrops{nsMirrorQueueHook="2"}': "0+1000x30"}, None),
    ({ENTRIES: "95x30", MAXIMUM: "100x30"}, "ConntrackNearlyFull"),
    ({ENTRIES: "50x30", MAXIMUM: "100x30"}, None),
    ({ENTRIES: "50x30", MAXIMUM: "0x30"}, None),
    ({DROPS: "0+1x30", EARLY_DROPS: STEADY}, "ConntrackDropsConnections"),
    ({DROPS: STEADY, EARLY_DROPS: "0+1x30"}, "ConntrackDropsConnections"),
    ({DROPS: ONE_RISE, EARLY_DROPS: STEADY}, None),
    (dict.fromkeys(BACKLOG_DROPS, "0+40x30"), "BacklogDropsPackets"),
    (dict.fromkeys(BACKLOG_DROPS, "0+20x30"), None),
    ({"nsPressureNeighbourOverflows": "0x27 9x2"}, "NeighbourTableOverflows"),
    ({"nsPressureNeighbourOverflows": ONE_RISE}, None),
    ({"nsPressureFilesOpen": "95x30", "nsPressureFilesLimit": "100x30"}, "OpenFilesNearLimit"),
    ({"nsPressureFilesOpen": "50x30", "nsPressureFilesLimit": "100x30"}, None),
    ({"nsPressureStallFullTime": "0+12000000x30"}, "TasksStalled"),
    ({"nsPressureStallFullTime": "0+1000000x30"}, None),
]


def promtool(*arguments):
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_fires_on_its_trouble_alone(tmp_path):
    assert {alert for _, alert in CASES if alert} == set(
        re.findall(r"- alert: (\w+)", RULES.read_text())
    )
    tests = [
        {
            "name": str(series),
            "interval": "1m",
            "input_series": [{"series": name, "values": values} for name, values in series.items()],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "30m",
                    "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}]
                    if alert
                    else [],
                }
            ],
        }
        for series, alert in CASES
    ]
    (file := tmp_path / "cases.yml").write_text(
        json.dumps({"rule_files": [str(RULES)], "tests": tests})
    )
    promtool("check", "rules", RULES)
    promtool("test", "rules", file)
