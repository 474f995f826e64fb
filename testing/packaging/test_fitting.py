"""How a patch is fitted to a tree whose lines differ from Debian's."""

import pytest

TWO_FUNCTIONS = """\
int
first(int a)
{
    check(a);
    log_it(a);
    use(a);
    return a;
}

int
second(int a)
{
    check(a);
    log_it(a);
    use(a);
    return a;
}
"""
GUARD = ("    use(a);\n    return a;\n}\n\n", "    if (a)\n        use(a);\n    return a;\n}\n\n")
TABLE = "int modes = HANDLER_CAN_RWRITE;\nint acl = NETSNMP_OLDAPI_RWRITE;\n"


class Fitting:
    def __init__(self, project, source=TWO_FUNCTIONS):
        self.project = project
        project.write(project.toy / "agent/snmpd.c", source)
        project.write(project.toy / "agent/table.c", TABLE)
        self.tree = project.other_toy("5.10.pre2")

    def patch(self, name, old, new, *trailers, needs="no other patch"):
        self.project.make("tree")
        edited = self.project.edited
        edited.write_text(edited.read_text().replace(old, new, 1))
        self.project.make("refresh", f"PATCH={name}")
        path = f"patches/{name}.patch"
        ending = "\n".join([f"Depends on {needs}.\n", *trailers, "Forwarded:"])
        self.project.write(path, self.project.read(path).replace("Forwarded:", ending))

    def tree_has(self, old, new):
        file = self.tree / "agent/snmpd.c"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))

    def fit(self):
        return self.project.make("tree", f"NET_SNMP={self.tree}")

    def result(self, path="agent/snmpd.c"):
        return self.project.read(f"build/{self.tree.name}/tree/patched/{path}")


@pytest.fixture
def fitting(project):
    return Fitting(project)


def test_a_change_stays_in_its_function_though_another_fits_better(fitting):
    fitting.patch("0101-guard", *GUARD)
    fitting.tree_has("log_it(a)", "report(a)")
    assert "adapted to the tree: 0101" in fitting.fit()
    assert fitting.result() == TWO_FUNCTIONS.replace("log_it", "report", 1).replace(*GUARD)


def test_a_change_whose_lines_have_gone_is_left_out(fitting):
    fitting.patch("0101-guard", *GUARD)
    fitting.tree_has("use(a)", "consume(a)")
    assert "left out 0101-guard: it does not apply to agent/snmpd.c" in fitting.fit()
    assert "if (a)" not in fitting.result()


def test_an_addition_needs_both_its_neighbours(fitting):
    fitting.patch("0101-lock", "    use(a);\n", "    lock(a);\n    use(a);\n")
    for _ in ("first", "second"):
        fitting.tree_has("log_it(a);\n    use(a);", "log_it(a);\n    own_lock(a);\n    use(a);")
    assert "left out 0101-lock: it does not apply" in fitting.fit()


def test_a_hook_at_the_start_of_a_body_follows_any_declarations(project):
    fitting = Fitting(project, "void\nrun(void)\n{\n    int a;\n\n    work(&a);\n}\n")
    fitting.patch("0101-hook", "    work(", "    hook();\n    work(")
    fitting.tree_has("int a;", "long a = 0, b;")
    fitting.fit()
    assert "b;\n\n    hook();\n    work(" in fitting.result()


def test_a_line_that_upstream_has_only_respelled_is_a_neighbour(project):
    ours, theirs = "if (t->sock >= 0)", "if (NETSNMP_IS_VALID_SOCKET(t->sock))"
    source = f"void\nshut(void)\n{{\n    {ours}\n        close(t->sock);\n}}\n"
    fitting = Fitting(project, source)
    fitting.patch("0101-flush", "        close(", "        flush(t),\n        close(")
    fitting.tree_has(ours, theirs)
    fitting.fit()
    assert f"{theirs}\n        flush(t),\n" in fitting.result()


def test_a_need_that_the_tree_meets_in_its_own_way_counts_as_met(fitting):
    fitting.patch("0101-guard", *GUARD, 'Other-Tree: if agent/snmpd.c has "safely(", skip all')
    fitting.patch("0102-more", "second(int a)", "second(long a)", needs="0101")
    assert "left out" not in fitting.fit()
    fitting.tree_has("use(a)", "safely(a)")
    assert "left out 0101-guard: the tree does this in its own way" in fitting.fit()
    assert "second(long a)" in fitting.result()


def test_a_patch_follows_a_name_that_the_tree_has_changed(fitting):
    rule = 'Other-Tree: if agent/snmpd.c\n  has "consume(", rename use to consume in first'
    fitting.patch("0101-guard", *GUARD, rule)
    fitting.tree_has("use(a)", "consume(a)")
    fitting.fit()
    assert "    if (a)\n        consume(a);\n" in fitting.result()


def test_a_patch_leaves_a_call_that_the_tree_has_replaced(project):
    calls = "    check(a);\n    note(a);\n    send(a);\n"
    fitting = Fitting(project, f"void\nask(int a)\n{{\n{calls}}}\n")
    rule = 'Other-Tree: if agent/snmpd.c has "post(", skip send in ask'
    fitting.patch("0101-hold", calls, "    bound(a);\n    note(a);\n    hold(a);\n", rule)
    fitting.tree_has("send(a)", "post(a)")
    fitting.fit()
    assert "    bound(a);\n    note(a);\n    post(a);\n" in fitting.result()


def test_a_rule_that_cannot_be_read_is_named(fitting):
    fitting.patch("0101-guard", *GUARD, "Other-Tree: skip it on master")
    said = fitting.project.refuses("tree", f"NET_SNMP={fitting.tree}")
    assert "0101-guard.patch: cannot read Other-Tree: skip it on master" in said


def test_sets_are_refused_where_their_repair_is_left_out(fitting):
    fitting.patch("0101-guard", *GUARD)
    refusal = "Else-Read-Only: agent/table.c"
    fitting.patch("0102-sets", "second(int a)", "second(long a)", refusal, needs="0101")
    fitting.fit()
    assert fitting.result("agent/table.c") == TABLE

    fitting.tree_has("use(a)", "consume(a)")
    assert "SETs are refused for the tables of agent/table.c" in fitting.fit()
    assert fitting.result("agent/table.c") == TABLE.replace("RWRITE", "RONLY")

    (fitting.tree / "agent/table.c").write_text("int modes = WRITABLE;\n")
    said = fitting.project.refuses("tree", f"NET_SNMP={fitting.tree}")
    assert "agent/table.c has no registration to make read-only" in said
