"""Each patch builds after those before it, and each range with only the patches that it names."""

import pytest

import smoke
from driver import patches, products
from driver.pull_request import with_needs
from driver.settings import Settings

NAMES = [patch.name for patch in patches.load(Settings.from_environment().repository)]
# Each change to a common header compiles everything again.
UNOPTIMISED = ["CFLAGS=-O0"]


@pytest.mark.parametrize("name", NAMES)
def test_builds_after_those_before_it(settings, everything, name):
    products.in_place(settings, "partial", everything[: NAMES.index(name) + 1], UNOPTIMISED)
    smoke.serves_a_host(settings.build / "partial")


# 01xx, with or without 02xx, is a beginning of the series and so is covered above.
@pytest.mark.parametrize("ranges", ["03 04 05", "03 04", "03"])
def test_a_range_builds_with_only_what_it_names(settings, everything, ranges):
    wanted = [patch for patch in everything if patch.name[:2] in ranges.split()]
    products.in_place(settings, "partial", with_needs(everything, *wanted), UNOPTIMISED)
    mode = smoke.MIRROR if "04" in ranges else None
    smoke.serves_a_host(settings.build / "partial", mode, reports_health="05" in ranges)
