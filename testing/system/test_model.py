"""Random operations on a real kernel, after which the tables must equal what `ip -json` shows.

MODEL_SEEDS=7,20-29 chooses the seeds and MODEL_BURSTS the length of each trial.
`make soak` sets both.
"""

import os

import pytest

from churn.operations import BASIC_KINDS, DENSE_HOST_KINDS
from churn.trial import Trial, supported

BURSTS = int(os.environ.get("MODEL_BURSTS", "30"))


def seeds():
    for span in os.environ.get("MODEL_SEEDS", "1-2").split(","):
        first, _, last = span.partition("-")
        yield from range(int(first), int(last or first) + 1)


def run(seed, kinds, detail):
    Trial(seed, kinds, BURSTS, full=detail != "stock", lasting=detail == "lasting").run()


@pytest.mark.parametrize("detail", ["stock", "full", "lasting"])
@pytest.mark.parametrize("seed", list(seeds()))
def test_tables_follow_the_kernel(seed, detail):
    run(seed, supported(BASIC_KINDS), detail)


@pytest.mark.parametrize("detail", ["stock", "full", "lasting"])
@pytest.mark.parametrize("seed", list(seeds()))
def test_tables_follow_vlans_bonds_and_vrfs(seed, detail):
    if missing := set(DENSE_HOST_KINDS) - set(supported(DENSE_HOST_KINDS)):
        pytest.skip(f"this kernel lacks {', '.join(sorted(missing))}; `make check-vm` has them")
    run(seed, ["bridge", *DENSE_HOST_KINDS], detail)
