"""GET and GETNEXT of partial, over-long and out-of-range indexes, compared with stock."""

import bisect

import pytest

from compare import SUBTREES
from harness import mib
from system import probes
from system.pair import scene_fixtures

pytestmark = pytest.mark.compare
scenes, scene = scene_fixtures(["empty", "router", "high_indexes"])


def is_next(oids, question, answer):
    """Whether GETNEXT's answer is the instance that follows the question in the walk."""
    position = bisect.bisect_right(oids, question)
    if any(map(answer.oid.within, SUBTREES)):
        return oids[position : position + 1] == [answer.oid]
    return question < answer.oid and all(answer.oid < oid for oid in oids[position : position + 1])


def test_getnext_from_odd_indexes(scene):
    """The mirror may depart from stock only to give the instance that really comes next."""
    pair = scene.pair
    questions = probes.around(scene.patched)
    stock = probes.ask(pair.stock.get_next, questions)
    patched = probes.ask(pair.patched.get_next, questions)
    oids = sorted(scene.patched)
    wrong = [
        f"after {mib.name(question)}: "
        f"stock {mib.name(stock[question].oid)}, patched {mib.name(answer.oid)}"
        for question, answer in patched.items()
        if answer.oid != stock[question].oid
        and not (pair.mirror and is_next(oids, question, answer))
    ]
    assert not wrong, "\n".join([f"{len(wrong)} wrong answers", *wrong[:: len(wrong) // 20 + 1]])
    answered = {oid: value for oid, value in patched.values() if oid in scene.patched}
    pair.assert_same({oid: scene.patched[oid] for oid in answered}, answered)


def test_get_of_odd_indexes(scene):
    """The mirror may depart from stock only to deny an instance that its walk lacks."""
    pair = scene.pair
    questions = [oid for oid in probes.around(scene.patched) if oid not in scene.patched]
    stock = probes.ask(pair.stock.get, questions)
    wrong = []
    for question, (_, answer) in probes.ask(pair.patched.get, questions).items():
        theirs = stock[question].value
        denied = pair.mirror and theirs.value is not None and answer.type == "noSuchInstance"
        if answer.type != theirs.type and not denied:
            wrong.append(f"{mib.name(question)}: stock {theirs}, patched {answer}")
    assert not wrong, "\n".join([f"{len(wrong)} wrong answers", *wrong[:: len(wrong) // 20 + 1]])
