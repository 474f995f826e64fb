"""On every host, with the mirror and without, the patched agent walks as stock does."""

import pytest

from compare import walk
from harness import mib
from system.hosts import HOSTS
from system.pair import assert_none, scene_fixtures
from system.probes import ask

pytestmark = pytest.mark.compare
scenes, scene = scene_fixtures(HOSTS)


def test_getbulk_walks_equal_stock(scene):
    assert mib.ifDescr(1) in scene.stock
    assert_none(scene.pair.judge(scene.stock, scene.patched).unexpected)


def test_getnext_and_get_agree_with_getbulk(scene):
    pair = scene.pair
    pair.assert_same(scene.patched, walk(pair.patched, repetitions=0))

    def get_all(agent):
        return dict(ask(agent.get, [*scene.patched]).values())

    # Of routes that share an index, stock's GET may pick another than its walk.
    pair.assert_same(scene.patched if pair.mirror else get_all(pair.stock), get_all(pair.patched))
