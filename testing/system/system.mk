# The system suite: real agents and clients in throwaway network namespaces.
#
# needs(check): python3-pytest python3-pytest-xdist iproute2 util-linux mount ethtool strace python3-seccomp prometheus-snmp-exporter
# needs(check-system): python3-pytest python3-pytest-xdist iproute2 util-linux mount ethtool strace python3-seccomp prometheus-snmp-exporter
# needs(check-compare): python3-pytest python3-pytest-xdist iproute2 util-linux mount ethtool

SNMPD_PATCHED ?= $(BUILD)/patched
SNMPD_STOCK ?= $(BUILD)/stock
# Most tests wait rather than compute, so more workers than cores pay off.
PYTEST_JOBS ?= 4
PYTEST_FLAGS ?=
# Files or tests in testing/system; all of them if it is empty.
SYSTEM_TESTS ?=

HARNESS_PYTHON = SNMPD_PATCHED='$(SNMPD_PATCHED)' SNMPD_STOCK='$(SNMPD_STOCK)' \
	PYTHONPATH='$(srcdir)/testing' $(PYTHON) -B
SYSTEM_PYTEST = $(HARNESS_PYTHON) -m pytest -q -n $(PYTEST_JOBS) --dist loadgroup $(PYTEST_FLAGS)

# $(call system_tests,a b) is test_a.py test_b.py, with a warning in place of one that is missing.
system_tests = $(foreach file,$(1:%=test_%.py), \
	$(if $(wildcard $(srcdir)/testing/system/$(file)),$(file),$(warning there is no $(file))))

CHECKS += check-system
.PHONY: check-system check-compare

check-system: patched stock
	$(SYSTEM_PYTEST) $(addprefix $(srcdir)/testing/system/,$(or $(SYSTEM_TESTS),.))

check-compare: patched stock
	$(SYSTEM_PYTEST) -m compare $(srcdir)/testing/system
