"""extend, exec, sh, pass, pass_persist and procfix: only the asker waits, for stock's answer.

A script that is to be slow waits for a lock that the test holds, so the tests rest on order.
"""

import contextlib
import fcntl
import os
import signal
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import DEADLINE, PATCHED, STOCK, Oid, SnmpError, mib, wait_until
from system.manager import GEN_ERR, NO_ERROR, SET, Request, get, get_bulk, get_next, put

EXTEND = Oid(".1.3.6.1.4.1.8072.1.3.2")
COMMAND, RUN_TYPE, STATUS = EXTEND(2, 1, 2), EXTEND(2, 1, 7), EXTEND(2, 1, 21)
FIRST_LINE, OUTPUT, LINE_COUNT, RESULT = (EXTEND(3, 1, column) for column in (1, 2, 3, 4))
LINE = EXTEND(4, 1, 2)
EXT_TABLE = Oid(".1.3.6.1.4.1.2021.8")
EXT_OUTPUT, EXT_ERR_FIX = EXT_TABLE(1, 101), EXT_TABLE(1, 102)
PR_ERR_FIX = Oid(".1.3.6.1.4.1.2021.2.1.102")
CLEAR_CACHE = Oid(".1.3.6.1.4.1.2021.100.10.0")
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
ONE, TWO = PLAYPEN(1), PLAYPEN(2)
SYS_CONTACT = Oid(".1.3.6.1.2.1.1.4.0")
MOST_RUNNING, MOST_PARKED, MOST_OUTPUT = 16, 256, 102399
PASSES = ["pass", "pass_persist"]

#: ROOT.1 to ROOT.9 hold these. A SET changes the first, and refuses 13.
ANSWER = """
    answer() {
        note "$1 $2${3:+ $3}"
        case $1 in
        set) case $3 in *13) echo wrong-value ;; *) echo "${3#* }" >value; echo DONE ;; esac
            return ;;
        get) row=${2#$root.} ;;
        getnext) case $2 in $root) row=1 ;; *) row=${2#$root.}; row=$((${row%%.*} + 1)) ;; esac
        esac
        case $row in
        1) set -- integer "$(cat value 2>/dev/null || echo 7)" ;;
        2) set -- string "two words" ;;
        3) set -- counter64 9000000000 ;;
        4) set -- octet "00 ff" ;;
        5) set -- objectid .1.3.6 ;;
        6) set -- ipaddress 192.0.2.1 ;;
        7) set -- timeticks 5 ;;
        8) set -- gauge 4294967295 ;;
        9) set -- counter 9 ;;
        *) [ -z "$none" ] || echo NONE; return ;;
        esac
        [ ! -e "slow$row" ] || flock -s second-gate true
        printf '%s\\n' "$root.$row" "$@"
    }
    root=$1
"""
PROTOCOLS = {
    "pass": """
        none=
        case $2 in -g) answer get $3 ;; -n) answer getnext $3 ;; -s) answer set $3 "$4 $5" ;; esac
    """,
    "pass_persist": """
        none=yes
        while read -r verb; do
            case $verb in
            PING) echo PONG ;;
            get*) read -r oid; answer $verb $oid ;;
            set) read -r oid; read -r value; answer set $oid "$value" ;;
            esac
        done
    """,
}


def named(name):
    return (len(name), *name.encode())


class Scripts:
    """Writes scripts, in which `note` records a run and then waits while the gate is shut."""

    def __init__(self, directory):
        directory.mkdir(exist_ok=True)
        self.directory = directory
        for name in ("runs", "gate", "second-gate"):
            (directory / name).touch()

    def write(self, name, body):
        path = self.directory / name
        path.write_text(
            f'cd {self.directory}\nnote() {{ echo "$*" >>runs; flock -s gate true; }}\n'
            + textwrap.dedent(body)
        )
        return f"/bin/sh {path}"

    def extend(self, name, directive="extend"):
        command = self.write(name, f"note {name}; echo 7")
        return f"{directive} {name} {command}\n"

    def passing(self, directive, root=ONE, name=None):
        command = self.write(name or directive, ANSWER + PROTOCOLS[directive])
        return f"{directive} {root} {command} {root}\n"

    @property
    def runs(self):
        return (self.directory / "runs").read_text().splitlines()

    def have_run(self, count):
        wait_until(lambda: len(self.runs) >= count, f"{count} runs")

    @contextlib.contextmanager
    def held(self, gate="gate"):
        with (self.directory / gate).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


@pytest.fixture
def scripts(tmp_path):
    return Scripts(tmp_path)


@pytest.fixture
def start(agents):
    # Without a sanitizer, glibc's scribbling on freed memory is what shows a use of it.
    return lambda config, **options: agents.start(config, env={"MALLOC_PERTURB_": "165"}, **options)


def children(agent):
    """Zombies too."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text(errors="replace").rsplit(")", 1)[1].split()[1]) == agent.pid:
                found.append(int(stat.parent.name))
    return found


def pipes_and_pidfds(agent):
    targets = []
    for descriptor in Path(f"/proc/{agent.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(os.readlink(descriptor))
    return {target for target in targets if target.startswith("pipe:") or "pidfd" in target}


def outcome(request, *arguments):
    try:
        return request(*arguments)
    except SnmpError as error:
        assert error.status, error
        return str(error)


@pytest.mark.compare
class TestAsStock:
    @pytest.fixture
    def compare(self, agents, scripts):
        """Gives what stock answered and ran, once the patched agent has done the same."""

        def both(config, ask):
            seen = []
            for build in (STOCK, PATCHED):
                (scripts.directory / "runs").write_text("")
                (scripts.directory / "value").unlink(missing_ok=True)
                seen.append((ask(agents.start(config, build=build)), scripts.runs))
            assert seen[1] == seen[0]
            return seen[0]

        return both

    def test_the_tables_of_extend_and_exec(self, compare, scripts):
        noisy = scripts.write("noisy", "note noisy; echo out; echo err >&2; echo; echo x; exit 3")
        arguments = scripts.write("arguments", "note arguments; printf '[%s]' \"$@\"")
        config = f"""
            extend -cacheTime 600 noisy {noisy}
            extend -cacheTime 600 -execType sh shell {noisy} | tr a-z A-Z; exit 2
            extend -cacheTime 600 arguments {arguments} 'a b' "c'd" e\\ f $HOME *
            extend -cacheTime 600 many {arguments} {" x" * 110}
            extend-sh status /bin/sh -c 'echo a; exit 3'
            extend signal {scripts.write("signal", "echo partly; kill -9 $$")}
            extend-sh shellsignal echo partly; kill -9 $$
            extend late {scripts.write("late", "(sleep 0.1; echo late) & echo early")}
            extend input /bin/sh -c "cat; echo no input"
            extend {PLAYPEN} noisy /bin/echo elsewhere
            extendfix noisy /bin/echo fixed
            exec old /bin/echo old
            sh older echo one; echo two; false
            execfix old /bin/echo fixed
        """

        def ask(agent):
            return [
                agent.get(LINE(named("noisy"), 2), LINE(named("noisy"), 9), OUTPUT(named("no"))),
                agent.walk(EXTEND(3)),
                agent.walk(EXTEND(4), repetitions=0),
                agent.walk(EXT_TABLE),
                agent.walk(PLAYPEN, repetitions=3),
                outcome(agent.put, (EXT_ERR_FIX(1), "i", 1)),
                outcome(agent.put, (RUN_TYPE(named("noisyFix")), "i", 3)),
                outcome(agent.put, (STATUS(named("n")), "i", 4), (COMMAND(named("n")), "s", "/x")),
            ]

        answers, runs = compare(config, ask)
        assert {oid: value.value for oid, value in answers[1]}[RESULT(named("status"))] == 3 << 8
        assert sorted(runs) == ["arguments", "arguments", "noisy", "noisy"]

    def test_a_program_that_is_missing(self, compare):
        config = f"extend x /missing\npass {ONE} /missing\npass_persist {TWO} /missing"
        answers, _ = compare(config, lambda agent: agent.get(RESULT(named("x")), ONE(1), TWO(1)))
        assert [value.value for _, value in answers] == [1, None, None]

    def test_cache_times(self, compare, scripts):
        config = scripts.extend("kept", "extend -cacheTime 600")
        config += scripts.extend("never", "extend -cacheTime -1") + scripts.passing("pass")

        def ask(agent):
            for oid in (OUTPUT(named("kept")), OUTPUT(named("never")), ONE(1), ONE(2), ONE(1)):
                assert agent.value(oid) == agent.value(oid)
            agent.put((CLEAR_CACHE, "i", 1))
            return agent.value(ONE(1))

        _, runs = compare(config, ask)
        assert runs == ["kept", "never", "never", *(f"get {ONE(row)}" for row in (1, 2, 1, 1))]

    def test_an_extends_cache_expires(self, start, scripts):
        agent = start(scripts.extend("x", "extend -cacheTime 1"))
        wait_until(lambda: agent.value(OUTPUT(named("x"))) and len(scripts.runs) == 2, "a new run")

    @pytest.mark.parametrize("directive", PASSES)
    def test_reads_and_sets(self, compare, scripts, directive):
        def ask(agent):
            return [
                agent.walk(PLAYPEN, repetitions=7),
                agent.get(ONE(2), ONE(10), ONE(3)),
                agent.get_next(TWO(8), TWO(1)),
                outcome(agent.using("-v1", "-cpublic").get, ONE(1), ONE(11)),
                outcome(agent.put, (ONE(1), "i", 5), (TWO(2), "i", 6), (ONE(3), "i", 8)),
                agent.get(ONE(1)),
                outcome(agent.put, (ONE(2), "i", 4), (ONE(1), "i", 13), (SYS_CONTACT, "s", "x")),
                agent.get(ONE(1), SYS_CONTACT),
                outcome(agent.put, (ONE(10), "i", 1)),
            ]

        config = scripts.passing(directive, ONE) + scripts.passing(directive, TWO)
        answers, runs = compare(config, ask)
        assert len(answers[0]) == 18 and "wrongValue" in answers[6]
        assert f"set {TWO(2)} integer 6" in runs

    def test_a_helper_that_breaks_the_protocol(self, compare, scripts):
        helper = scripts.write(
            "helper",
            """
            note start
            while read -r verb; do
                [ $verb = PING ] && echo PONG && continue
                read -r oid
                case ${oid##*.} in
                1) printf '%s\\n' $oid integer 1 ;;
                2) echo nonsense ;;
                3) echo $oid; exit ;;
                4) printf '%s\\n' $oid integer 4 extra ;;
                5) printf '%s\\ninteger\\n5' $oid; exit ;;
                6) printf '%s\\nstring\\n%05000d\\n' $oid 6 ;;
                7) printf '%s\\n' $oid unknown 7 ;;
                esac
            done
            """,
        )
        rows = (1, 2, 1, 3, 1, 4, 1, 1, 5, 1, 6, 1, 1, 7, 1)
        answers, runs = compare(
            f"pass_persist {ONE} {helper}", lambda agent: [agent.value(ONE(row)) for row in rows]
        )
        assert answers[:10] == [1, None, 1, None, 1, 4, None, 1, 5, 1]
        assert len(runs) == 6

    def test_procfix(self, compare, scripts):
        def ask(agent):
            return [outcome(agent.put, (PR_ERR_FIX(1), "i", 1)), agent.value(PR_ERR_FIX(1))]

        fix = scripts.write("fix", "note $1; exit 4")
        answers, runs = compare(f"proc nothing\nprocfix nothing {fix} fixed", ask)
        assert (answers[1], runs) == (4, ["fixed"])

    def test_what_a_script_inherits(self, compare, scripts):
        report = (
            "id; umask; ulimit -n; env | cut -d= -f1 | sort; echo $PATH; "
            "grep -E '^(Sig(Blk|Ign)|CapEff)' /proc/self/status; "
            "for fd in 0 1 2; do readlink /proc/$$/fd/$fd | cut -c1-4; done"
        )
        (scripts.directory / "report").write_text(f"pwd; {report}")
        command = f"/bin/sh {scripts.directory}/report"
        answers, _ = compare(
            f"extend program {command}\nextend-sh shell {command}",
            lambda agent: list(agent.column(LINE).values()),
        )
        assert answers.count(b"MIBDIRS") == 2 and answers.count(b"pipe") == 4


@pytest.fixture(params=["extend", "extend-sh", "exec", "sh", *PASSES])
def slow(request, scripts):
    """A configuration, an object of its script, and the value."""
    if request.param in PASSES:
        return scripts.passing(request.param), ONE(1), 7
    oid = OUTPUT(named("x")) if "extend" in request.param else EXT_OUTPUT(1)
    return scripts.extend("x", request.param), oid, b"7"


def test_only_the_asker_waits_and_a_retransmission_joins_it(start, connect, scripts, slow):
    config, oid, value = slow
    agent = start(config)
    manager, other = connect(agent), connect(agent)
    with scripts.held():
        first = manager.park(get(oid, mib.ifDescr(1)), copies=3)
        scripts.have_run(1)
        second = other.park(get(oid))
    assert manager.values(first) == [value, b"lo"]
    assert other.values(second) == [value]
    assert len(scripts.runs) == 1
    assert manager.value(mib.mirrorRequestsParked(0)) == 2


@pytest.mark.parametrize("directive", PASSES)
def test_a_retransmitted_getbulk_repeats_no_run(start, connect, scripts, directive):
    manager = connect(start(scripts.passing(directive)))
    request = get_bulk(ONE, repetitions=5)
    (scripts.directory / "slow3").touch()
    with scripts.held("second-gate"):
        number = manager.park(request)
        scripts.have_run(3)
        manager.socket.send(request.encode(number))
        manager.catch_up()
    assert manager.answer(number).oids == [ONE(row) for row in range(1, 6)]
    manager.catch_up()
    assert len(scripts.runs) == 5


def test_a_request_id_that_is_used_again_is_no_retransmission(start, connect, scripts):
    manager = connect(start(scripts.passing("pass_persist")))
    for _ in range(2):
        manager.socket.send(put(ONE(1), 5).encode(1000))
        assert manager.values(1000) == [5]
        del manager.answers[1000]
    assert scripts.runs.count(f"set {ONE(1)} integer 5") == 2


@pytest.mark.long
def test_scripts_run_side_by_side_and_hung_ones_give_up_their_places(start, connect, scripts):
    names = [f"hung{number}" for number in range(MOST_RUNNING)]
    # It tells whether the agent had called any of the others slow when it let this one start.
    last = scripts.write("last", 'grep -c "still running" "$SNMP_PERSISTENT_DIR/../log"')
    agent = start("".join(map(scripts.extend, names)) + f"extend last {last}")
    manager = connect(agent)
    with scripts.held():
        hung = [manager.park(get(OUTPUT(named(name)))) for name in names]
        assert int(manager.value(OUTPUT(named("last")))) >= 1
        scripts.have_run(MOST_RUNNING)
        wait_until(lambda: agent.log_lines("extend hung3: still running after 5 s"), "a log line")
    assert [manager.values(number) for number in hung] == [[b"7"]] * MOST_RUNNING


@pytest.mark.parametrize("directive", PASSES)
def test_each_pass_script_has_one_queue(start, connect, scripts, directive):
    config = scripts.passing(directive, ONE) + scripts.passing(directive, TWO, "another")
    manager = connect(start(config))
    (scripts.directory / "slow1").touch()
    with scripts.held("second-gate"):
        numbers = [manager.park(get(ONE(row))) for row in (1, 9, 7)]
        scripts.have_run(1)
        assert manager.value(TWO(9)) == 9
        assert scripts.runs == [f"get {ONE(1)}", f"get {TWO(9)}"]
    assert [manager.values(number) for number in numbers] == [[7], [9], [5]]
    assert scripts.runs[2:] == [f"get {ONE(9)}", f"get {ONE(7)}"]


@pytest.mark.parametrize(
    "second",
    [
        "extend tx /bin/sh {0}/counter tx",
        "extend tx /usr/bin/env LANG=C nice -n 1 bash {0}/link tx",
        "extend-sh tx true && sh '{0}/counter' tx | cat",
    ],
    ids=["same", "link", "shell"],
)
def test_one_program_never_runs_twice_at_once(start, connect, scripts, second):
    counter = scripts.write("counter", "echo $1 >scratch; note $1; cat scratch")
    (scripts.directory / "link").symlink_to("counter")
    other = scripts.write("other", "echo other")
    config = f"extend rx {counter} rx\nextend other {other}\n{second.format(scripts.directory)}"
    manager = connect(start(config))
    with scripts.held():
        numbers = [manager.park(get(OUTPUT(named(name)))) for name in ("rx", "tx")]
        scripts.have_run(1)
        assert manager.value(OUTPUT(named("other"))) == b"other"
        assert len(scripts.runs) == 1
    assert [manager.values(number) for number in numbers] == [[b"rx"], [b"tx"]]


@pytest.mark.compare
def test_the_scripts_of_one_request_run_in_stocks_order(agents, scripts):
    collect = scripts.write("collect", "sleep 0.2; echo $$ >state; echo $$")
    report = scripts.write("report", "cat state")
    for build in (STOCK, PATCHED):
        agent = agents.start(f"extend a {collect}\nextend b {report}", build=build)
        (_, collected), (_, reported) = agent.get(OUTPUT(named("a")), OUTPUT(named("b")))
        assert reported == collected


@pytest.mark.compare
def test_a_missing_program_gives_the_reason(agents):
    # Stock's child logs it, so it reaches the output only where the log goes to a standard stream.
    stock = agents.start("extend x /missing", build=STOCK, args=["-Le"])
    outputs = [one.value(OUTPUT(named("x"))) for one in (stock, agents.start("extend x /missing"))]
    assert outputs == [b"/missing: No such file or directory"] * 2


def test_an_agent_that_inherits_an_ignored_sigchld(start, scripts):
    config = scripts.passing("pass") + "extend x /bin/sh -c 'exit 3'"
    agent = start(config, wrapper=["env", "--ignore-signal=CHLD"])
    assert [agent.value(ONE(1)), agent.value(RESULT(named("x")))] == [7, 3]


def test_the_result_serves_the_next_poll_after_the_asker_has_gone(start, connect, scripts):
    agent = start(scripts.extend("x", "extend -cacheTime 600"), transport="tcp")
    with scripts.held():
        (asker := connect(agent)).park(get(OUTPUT(named("x"))))
        scripts.have_run(1)
        asker.close()
        connect(agent).catch_up()
    wait_until(lambda: not children(agent), "the script to end")
    assert connect(agent).value(OUTPUT(named("x"))) == b"7"
    assert scripts.runs == ["x"]


def test_the_oldest_request_makes_room_for_a_new_one(start, connect, scripts):
    manager = connect(start(scripts.extend("x") + "extend quick /bin/echo quick"))
    with scripts.held():
        numbers = [manager.park(get(OUTPUT(named("x")))) for _ in range(MOST_PARKED)]
        assert manager.value(OUTPUT(named("quick"))) == b"quick"
        assert manager.answer(numbers[0]).status == GEN_ERR
        assert manager.value(mib.mirrorRequestsTimedOut(0)) == 1
    assert manager.values(numbers[-1]) == [b"7"]


class TestSets:
    def test_a_set_does_not_wait_for_a_read_of_a_script(self, start, connect, scripts, slow):
        config, oid, value = slow
        manager = connect(start(config))
        with scripts.held():
            numbers = [manager.park(get(oid))]
            scripts.have_run(1)
            for contact in (b"first", b"second"):
                assert manager.values(manager.send(put(SYS_CONTACT, contact))) == [contact]
                numbers.append(manager.park(get(oid, SYS_CONTACT)))
        assert [manager.values(number)[0] for number in numbers] == [value] * 3
        assert len(scripts.runs) == 1

    def test_nor_does_a_set_of_the_agents_own(self, start, connect, scripts):
        schedule = Oid(".1.3.6.1.2.1.63.1.2.1")
        failures, triggers = schedule(16), schedule(21)
        agent = start(
            "createUser internal SHA authentic\nrwuser internal\niquerySecName internal\n"
            f"repeat 1 {CLEAR_CACHE} = 1\n{scripts.extend('x')}"
        )
        manager = connect(agent)
        with scripts.held():
            number = manager.park(get(OUTPUT(named("x"))))
            (before,) = agent.column(triggers).values()
            wait_until(lambda: max(agent.column(triggers).values()) > before, "a scheduled SET")
        assert manager.values(number) == [b"7"]
        assert list(agent.column(failures).values()) == [0]

    def test_an_snmpv3_read_outlasts_a_set(self, start, scripts):
        user = "createUser operator SHA authentic AES confidential\nrouser operator priv\n"
        agent = start(user + scripts.passing("pass_persist"))
        v3 = ["-v3", "-uoperator", "-lauthPriv", "-aSHA", "-Aauthentic", "-xAES", "-Xconfidential"]
        with ThreadPoolExecutor(1) as background:
            with scripts.held():
                walk = background.submit(agent.using(*v3).walk, ONE)
                scripts.have_run(1)
                agent.put((SYS_CONTACT, "s", "x"))
            assert len(walk.result()) == 9

    @pytest.mark.parametrize("directive", PASSES)
    def test_sets_keep_their_order_while_others_read(self, start, connect, scripts, directive):
        agent = start(scripts.passing(directive))
        setter, other = connect(agent), connect(agent)
        with scripts.held():
            first = setter.send(put(ONE(1), 1), copies=2)
            scripts.have_run(1)
            second = setter.send(Request(SET, (ONE(2), ONE(1)), 2), copies=2)
            read = setter.send(get(ONE(1)))
            assert other.value(mib.ifDescr(1)) == b"lo"
        assert setter.values(read) == [2]
        assert list(setter.answers) == [first, second, read]
        assert [run for run in scripts.runs if run.startswith("set")] == [
            f"set {ONE(row)} integer {value}" for row, value in ((1, 1), (2, 2), (1, 2))
        ]

    def test_a_read_that_waited_leaves_no_old_value_in_the_cache(self, start, connect, scripts):
        agent = start(scripts.passing("pass"))
        setter, reader = connect(agent), connect(agent)
        with scripts.held():
            read = reader.park(get(ONE(1)))
            scripts.have_run(1)
            number = setter.send(put(ONE(1), 8))
            reader.catch_up()
        assert (setter.values(number), reader.values(read)) == ([8], [8])
        assert reader.value(ONE(1)) == 8

    @pytest.mark.parametrize("directive", PASSES)
    def test_a_read_during_a_set_sees_all_of_it(self, start, connect, scripts, directive):
        agent = start(scripts.passing(directive))
        setter, reader = connect(agent), connect(agent)
        with scripts.held():
            number = setter.send(Request(SET, (ONE(2), ONE(1)), 5))
            scripts.have_run(1)
            read = reader.park(get(ONE(1), ONE(9)))
        assert (setter.values(number), reader.values(read)) == ([5, 5], [5, 9])
        assert [run.split()[0] for run in scripts.runs[-4:]] == ["set", "set", "get", "get"]

    @pytest.mark.parametrize("control", PASSES)
    @pytest.mark.parametrize("case", ["extend first", "extend second", "pass first", "pass second"])
    def test_a_status_script_follows_its_control(self, start, connect, scripts, control, case):
        # It looks before it waits, as a slow script may.
        look = "seen=$(cat value 2>&- || echo 7); touch seen; flock -s second-gate true; "
        if "extend" in case:
            oid, value = OUTPUT(named("x")), b"5"
            status = f"extend -cacheTime 600 x {scripts.write('status', look + 'echo $seen')}"
        else:
            oid, value, answer = TWO(1), 5, "echo $2; echo integer; echo $seen"
            status = f"pass {TWO} {scripts.write('status', look + answer)}"
        agent = start(scripts.passing(control) + status)
        setter, reader = connect(agent), connect(agent)
        with scripts.held("second-gate"):
            with scripts.held():
                if "first" in case:
                    read = reader.park(get(oid))
                    wait_until((scripts.directory / "seen").exists, "the status script to look")
                number = setter.send(put(ONE(1), 5))
                scripts.have_run(1)
                if "second" in case:
                    read = reader.park(get(oid))
            assert setter.values(number) == [5]
        assert reader.values(read) == [value]
        assert setter.value(oid) == value

    def test_procfix_holds_up_no_reader(self, start, connect, scripts):
        agent = start(f"proc nothing\nprocfix nothing {scripts.write('fix', 'note fix; exit 4')}")
        setter, other = connect(agent), connect(agent)
        with scripts.held():
            number = setter.send(put(PR_ERR_FIX(1), 1))
            scripts.have_run(1)
            other.catch_up()
        assert setter.answer(number).status == NO_ERROR
        assert other.value(PR_ERR_FIX(1)) == 4


FAULTS = {
    "extend-floods": ("extend x", "exec yes", "cut off after 102399 bytes"),
    "shell-floods": ("extend-sh x", "exec yes 2>&-", "cut off after 102399 bytes"),
    "extend-dies": ("extend x", "echo partly; kill -9 $$", "died of signal 9"),
    "pass-floods": (f"pass {ONE}", "exec yes", "cut off after 119999 bytes"),
    "pass-dies": (f"pass {ONE}", f"echo {ONE(1)}; kill -9 $$", "died of signal 9"),
    "helper-floods": (f"pass_persist {ONE}", "exec cat /dev/zero", "where PONG was due"),
    "helper-exits": (f"pass_persist {ONE}", "exit", "ended without answering PING"),
    "helper-dies": (
        f"pass_persist {ONE}",
        # Its child keeps the output open until the input is closed.
        f"read l; echo PONG; read l; echo {ONE(1)}; exec 3<&0; cat <&3 4>&1 >/dev/null & kill $$",
        "ended in the middle of an answer",
    ),
    "helper-babbles": (f"pass_persist {ONE}", "read l; echo PONG; exec yes", "neither an OID"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_script_is_logged_once_and_leaves_nothing(start, connect, scripts, fault):
    directive, body, complaint = FAULTS[fault]
    agent = start(f"{directive} {scripts.write('faulty', body)}")
    manager = connect(agent)
    manager.catch_up()
    before = pipes_and_pidfds(agent)
    for row in (1, 2, 3):
        lines, passed = manager.values(manager.send(get(LINE_COUNT(named("x")), ONE(row))))
        assert passed is None
    if " x" in directive:
        assert lines == ((MOST_OUTPUT + 1) // 2 if "floods" in fault else 1)
    (line,) = agent.log_lines(complaint)
    assert line.startswith("extend x: " if " x" in directive else f"{directive.split()[0]} /bin/sh")
    wait_until(lambda: not children(agent), "every child to be reaped")
    wait_until(lambda: pipes_and_pidfds(agent) == before, "every descriptor to be closed")


@pytest.mark.long
def test_a_script_that_leaves_children_is_reaped_and_logged(start, connect, scripts):
    agent = start(f"extend x {scripts.write('parent', 'echo early; (note child; echo late) &')}")
    manager = connect(agent)
    with scripts.held():
        number = manager.park(get(OUTPUT(named("x"))))
        wait_until(lambda: agent.log_lines("extend x: has ended, but left children"), "a log line")
        assert not children(agent)
    assert manager.values(number) == [b"early\nlate"]


def test_a_helper_that_is_killed_is_reaped_and_started_again(start, scripts):
    agent = start(scripts.passing("pass_persist"))
    assert agent.value(ONE(1)) == 7
    (helper,) = children(agent)
    os.kill(helper, signal.SIGKILL)
    wait_until(lambda: agent.log_lines("has ended, and will be started again"), "a log line")
    wait_until(lambda: not children(agent), "the helper to be reaped")
    assert agent.value(ONE(1)) == 7


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_output_that_overruns_stocks_buffers(start, scripts, mirror):
    long_oid = scripts.write("long", f"printf '%s\\n' {ONE}{'.1' * 900} integer 1")
    empty = scripts.write("empty", f"printf '%s\\n' {TWO(1)} string ''")
    agent = start(f"""
        netlinkMirror {mirror}
        extend many /usr/bin/seq 20000
        extend-sh binary printf 'a\\0%0500d' 0
        pass {ONE} {long_oid}
        pass {TWO} {empty}
    """)
    assert agent.value(LINE(named("many"), 5000)) == b"5000"
    assert agent.value(OUTPUT(named("binary"))) == b"a"
    assert len(agent.get_next(ONE)[0].oid) == 128
    assert agent.value(TWO(1)) == b""


class TestSignals:
    def test_a_read_outlasts_a_sighup(self, start, connect, scripts, slow):
        config, oid, value = slow
        agent = start(config)
        manager = connect(agent)
        with scripts.held():
            number = manager.park(get(oid))
            scripts.have_run(1)
            agent.reload()
            manager.catch_up()
        assert manager.values(number) == [value]
        # A helper is killed, as in stock.
        assert len(scripts.runs) == (2 if config.startswith("pass_persist") else 1)

    def test_a_sighup_that_removes_the_script(self, start, connect, scripts):
        agent = start(scripts.extend("x") + scripts.passing("pass_persist"))
        manager = connect(agent)
        with scripts.held():
            number = manager.park(get(OUTPUT(named("x")), ONE(1), ONE(2)))
            manager.park(get(ONE(1)))
            scripts.have_run(2)
            agent.reload("")
            assert manager.values(number) == [None] * 3
        wait_until(lambda: not children(agent), "every child to be reaped")

    @pytest.mark.parametrize("mirror", ["yes", "no"])
    def test_a_sighup_that_adds_helpers(self, start, scripts, mirror):
        lines = [scripts.passing("pass_persist", PLAYPEN(n)) for n in range(1, 9)]
        agent = start(f"netlinkMirror {mirror}\n{lines[0]}")
        assert agent.value(ONE(1)) == 7
        agent.reload(f"netlinkMirror {mirror}\n{''.join(lines)}")
        assert [agent.value(PLAYPEN(n, 1)) for n in range(1, 9)] == [7] * 8

    @pytest.mark.parametrize("directive", PASSES)
    def test_a_sighup_ends_a_set(self, start, connect, scripts, directive):
        agent = start(scripts.passing(directive))
        manager = connect(agent)
        with scripts.held():
            number = manager.send(put(ONE(1), 5))
            scripts.have_run(1)
            agent.reload()
            assert manager.answer(number).status == GEN_ERR
        assert manager.value(ONE(1)) == 7

    def test_sigterm(self, start, connect, scripts):
        agent = start(scripts.extend("x") + scripts.passing("pass_persist"))
        manager = connect(agent)
        with scripts.held():
            numbers = [manager.park(get(OUTPUT(named("x")))), manager.park(get_next(ONE))]
            scripts.have_run(2)
            agent.stop()
        assert [manager.answer(number).status for number in numbers] == [GEN_ERR] * 2


def test_a_monitor_gets_a_scripts_result(host, start):
    with host.socket() as sink:
        sink.bind(("127.0.0.1", port := host.free_port()))
        sink.settimeout(DEADLINE)
        start(
            "createUser internal SHA authentic\nrouser internal\niquerySecName internal\n"
            f"trap2sink 127.0.0.1:{port} public\nextend x /bin/sh -c 'echo broken; exit 3'\n"
            f"monitor -r 1 -o {FIRST_LINE} watch {RESULT} == 3"
        )
        assert any(b"broken" in sink.recv(2000) for _ in range(3))


def test_as_an_agentx_subagent(host, agents, start, connect, scripts):
    agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    bare = ["-I", "vacm_conf,system_mib"]
    master = agents.start(f"master agentx\n{agentx}", build=STOCK, args=bare)
    start(agentx + scripts.passing("pass_persist"), args=["-X"])
    master.converges(lambda agent: len(agent.walk(ONE)), to=9)
    manager = connect(master)
    with scripts.held():
        number = manager.park(get(ONE(9)))
        assert manager.value(mib.ifDescr(1)) == b"lo"
    assert manager.values(number) == [9]
    master.put((ONE(1), "i", 5))
    assert master.value(ONE(1)) == 5


@pytest.mark.parametrize("directive", PASSES)
def test_sets_through_an_agentx_master(host, agents, start, scripts, directive):
    agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    master = agents.start(f"master agentx\n{agentx}", build=STOCK, args=["-I", "vacm_conf"])
    start(agentx + scripts.passing(directive), args=["-X"])
    master.converges(lambda agent: len(agent.walk(ONE)), to=9)
    texts = (mib.ifAlias(1), SYS_CONTACT)
    for oid in texts:
        master.put((oid, "s", "alone"))
        assert master.value(oid) == b"alone"
    master.put(*((oid, "s", "mixed") for oid in texts), (ONE(1), "i", 5))
    with pytest.raises(SnmpError) as refusal:
        master.put(*((oid, "s", "undone") for oid in texts), (ONE(1), "i", 13))
    assert refusal.value.status == "wrongValue"
    assert [master.value(oid) for oid in (*texts, ONE(1))] == [b"mixed", b"mixed", 5]


@pytest.mark.parametrize("directive", PASSES)
@pytest.mark.parametrize(("octet", "most"), [(b"a", 4085), (b"\xff", 1362)], ids=["text", "binary"])
def test_a_set_too_long_for_a_script_is_refused(start, scripts, directive, octet, most):
    agent = start(scripts.passing(directive))
    with pytest.raises(SnmpError) as refusal:
        agent.put((ONE(1), "x", (octet * (most + 1)).hex()))
    assert refusal.value.status == "wrongLength"
    assert not [run for run in scripts.runs if run.startswith("set")]
    agent.put((ONE(1), "x", (octet * most).hex()))
    text = (octet * most).decode() if octet == b"a" else (octet * most).hex(" ")
    assert text in scripts.runs[-1]


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_a_long_command_is_not_cut(start, mirror):
    agent = start(f"netlinkMirror {mirror}\nextend x /bin/echo {'a' * 3000} end")
    assert agent.value(OUTPUT(named("x"))) == b"a" * 3000 + b" end"
