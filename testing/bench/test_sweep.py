"""The sweep finds what is planted for it, and the agents get their unit's command line."""

from bench.scenarios import sweep
from bench.scenarios.sweep import Item
from bench.shipped import unit_command
from harness import Oid

GROUP = Oid(".1.3.6.1.2.1.99")
TABLE = GROUP(5)


class Walked:
    """An agent with two scalars and a table of three rows."""

    def column(self, _):
        modules = {GROUP(1): b"one", GROUP(2): b"two", TABLE: b"someTable"}
        return {Oid((len(root), *root, 127)): name for root, name in modules.items()}

    def walk(self, _, repetitions):
        return [
            (oid, 0) for oid in (GROUP(1, 0), GROUP(2, 0), *(TABLE(1, 1, n) for n in (1, 2, 3)))
        ]


def costs(**subtrees):
    return {
        Item(name, "GET", way): {"mirror": ours, "stock": 10}
        for name, ways in subtrees.items()
        for way, ours in zip(("v1", "v2c", "v3"), ways, strict=True)
    }


def test_samples_stay_within_their_subtree():
    samples = sweep.draw_samples(Walked(), Walked(), seed=1)
    assert {name: sorted(drawn) for name, drawn in samples.items()} == {
        f"scalars in {GROUP}": [(GROUP(1, 0), GROUP(1), 1), (GROUP(2, 0), GROUP(1, 0), 0)],
        f"someTable in {GROUP}": [
            (TABLE(1, 1, 1), TABLE(1, 1), 2),
            (TABLE(1, 1, 2), TABLE(1, 1, 1), 1),
            (TABLE(1, 1, 3), TABLE(1, 1, 2), 0),
        ],
    }


def test_growth_is_told_from_one_disturbed_measurement():
    small = costs(steady=(1, 1, 1), disturbed=(1, 1, 1), quadratic=(1, 1, 1))
    large = costs(steady=(1.5, 1.5, 1.5), disturbed=(1, 9, 1), quadratic=(9, 8, 2))
    assert sweep.growing_too_fast(small, large) == [Item("quadratic", "GET", "v2c")]


def test_one_dear_way_on_either_host_is_listed():
    small = costs(alike=(11, 11, 11), dear=(5, 5, 20))
    large = costs(alike=(11, 11, 11), dear=(5, 5, 5))
    assert sweep.dearer_than_stock(small, large) == [Item("dear", "GET", "v3")]


def test_the_units_command_line():
    unit = "[Service]\nExecStart=/usr/sbin/snmpd -LOw -u snmp -g staff -I -smux,mteTrigger -f\n"
    assert unit_command(unit) == (("-LOw", "-I", "-smux,mteTrigger"), "snmp")
