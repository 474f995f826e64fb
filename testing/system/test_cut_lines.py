"""Any line of snmpd.conf, cut short at any word, gives an error unless what remains is valid."""

import os
import re
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import PATCHED, Oid
from harness.agent import OPEN_ACCESS
from system.tree_faults import frees_exec_lines_too_soon, stock_has

PLAYPEN = ".1.3.6.1.4.1.8072.9999.8"
#: From 5.10 on stock gives up on a file, with all that it includes, after 500 errors.
LINES_IN_A_FILE = 200
#: Where the lines leave rows: the SNMP framework, DISMAN, UCD-SNMP-MIB and `extend`.
TABLES = ".1.3.6.1.6.3 .1.3.6.1.2.1.63 .1.3.6.1.2.1.88 .1.3.6.1.4.1.2021 .1.3.6.1.4.1.8072.1.3"
#: These are read before a directive is looked up, so `snmpd -H` does not list them.
INCLUDES = {"includefile", "includedir", "includesearch"}
SAMPLE_MIB = """
SAMPLE-MIB DEFINITIONS ::= BEGIN
sample OBJECT IDENTIFIER ::= { iso 3 6 1 4 1 8072 9999 9 }
sampleTable OBJECT-TYPE SYNTAX SEQUENCE OF SampleEntry MAX-ACCESS not-accessible
    STATUS current DESCRIPTION "" ::= { sample 1 }
sampleEntry OBJECT-TYPE SYNTAX SampleEntry MAX-ACCESS not-accessible
    STATUS current DESCRIPTION "" INDEX { sampleIndex } ::= { sampleTable 1 }
sampleIndex OBJECT-TYPE SYNTAX INTEGER MAX-ACCESS not-accessible
    STATUS current DESCRIPTION "" ::= { sampleEntry 1 }
sampleValue OBJECT-TYPE SYNTAX INTEGER MAX-ACCESS read-only
    STATUS current DESCRIPTION "" ::= { sampleEntry 2 }
END
"""
#: Sendmail 8.9's: the magic number, the version, the time, the size, and counters.
LAYOUT = struct.Struct("iilh150l")
SENDMAIL_STATISTICS = LAYOUT.pack(0x1B1DE, 2, 0, LAYOUT.size, *[0] * 150)
SAMPLES = [
    line
    for line in Path(__file__).with_name("directive_samples.txt").read_text().splitlines()
    if line and not line.startswith("#")
]


class Cut(NamedTuple):
    text: str
    valid: bool


def directive(sample):
    return sample.removeprefix("[snmp] ").split()[0].lower()


def cuts(sample):
    """From the directive alone to the whole line."""
    words = sample.split()
    for length in range(1 + sample.startswith("[snmp]"), len(words) + 1):
        if words[length - 1] != "|":
            text = " ".join(word for word in words[:length] if word != "|")
            yield Cut(text, words[length : length + 1] in ([], ["|"]))


def filled_in(text, number, directory):
    return text.format(n=number).replace("PLAYPEN", PLAYPEN).replace("DIR", str(directory))


@pytest.fixture
def known(host, tmp_path):
    """The directives of this build. Some are listed only while debugging."""
    argv = host.command([PATCHED.program("snmpd"), "-H", "-Dread_config_usage"])
    env = os.environ | {"MIBS": "", "SNMPCONFPATH": tmp_path, "SNMP_PERSISTENT_DIR": tmp_path}
    usage = subprocess.run(argv, env=env, capture_output=True, text=True, check=False).stderr
    listed = re.findall(r"(?m)^(?:read_config_usage: )?[ *] {4}(\w[\w-]*) ", usage)
    return {name.lower() for name in listed} | INCLUDES


@pytest.fixture
def directory(tmp_path):
    """What the samples call DIR, with the files that they name beside it."""
    (tmp_path / "empty.conf").touch()
    (tmp_path / "SAMPLE-MIB.txt").write_text(SAMPLE_MIB)
    (tmp_path / "sendmail.st").write_bytes(SENDMAIL_STATISTICS)
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-o", tmp_path / "module.so", "-"]
    subprocess.run(compiler, input=b"void init_sample(void) {}", check=True)
    (tmp_path / "dir").mkdir()
    return tmp_path / "dir"


def test_every_directive_has_a_sample(known):
    assert {"createuser", "usmuser", "netlinkmirror", "mibdirs"} < known
    assert known - set(map(directive, SAMPLES)) == set()


def test_a_cut_line_gives_an_error_and_no_crash(agents, known, directory):
    if stock_has(frees_exec_lines_too_soon):
        known = known - {"exec", "execfix", "sh"}
    every = [cut for sample in SAMPLES if directive(sample) in known for cut in cuts(sample)]
    lines = [filled_in(cut.text, number, directory) for number, cut in enumerate(every)]
    top = directory.parent
    (top / "snmpd.conf").write_text(f"{OPEN_ACCESS}[snmp] mibfile {top}/SAMPLE-MIB.txt\n")
    path = [top]
    for start in range(0, len(lines), LINES_IN_A_FILE):
        file = top / f"cuts{start}"
        file.write_text("".join(f"{line}\n" for line in lines[start : start + LINES_IN_A_FILE]))
        path.append(top / f"from{start}")
        path[-1].mkdir()
        (path[-1] / "snmpd.conf").write_text(f"includeFile {file}\n")
    # Stock does not free every kind of row at exit.
    agent = agents.start(
        env={"SNMPCONFPATH": ":".join(map(str, path)), "LSAN_OPTIONS": "detect_leaks=0"}
    )

    said = re.findall(rf"{top}/cuts(\d+): line (\d+): Error: (.*)", agent.log)
    errors = {int(start) + int(line) - 1: error for start, line, error in said}
    outcomes = [(lines[at], cut.valid, errors.get(at)) for at, cut in enumerate(every)]
    assert [f"{line}: {error}" for line, valid, error in outcomes if valid and error] == []
    assert [line for line, valid, error in outcomes if not valid and not error] == []

    # Half a row would show in a walk, when it is freed or when it is saved.
    for table in TABLES.split():
        assert agent.walk(Oid(table))
    agent.reload()
    agent.stop()
