# Linters, for our own files only.
#
# needs(lint): +check clang-tidy shellcheck mypy python3-venv

# Not in every Debian release, so it comes from PyPI into build/.
RUFF_VERSION = 0.8.6
RUFF = $(TOP)/ruff-$(RUFF_VERSION)/bin/ruff

ours = $(patsubst $(srcdir)/%,%,$(sort $(shell find $(wildcard $(addprefix $(srcdir)/,$(1))) \
	-type f -name '$(2)')))

# Net-SNMP's clib and cagentlib tests are the bodies of a main() that its harness supplies.
LINT_C = $(filter-out %_clib.c %_cagentlib.c,$(call ours,agent snmplib testing,*.c))
LINT_HEADERS = $(call ours,agent snmplib include testing,*.h)
LINT_SHELL = bootstrap .ci/run $(call ours,packaging testing tools,*.sh) \
	packaging/debian/postinst packaging/debian/postrm \
	$(call ours,testing/fulltests,*_build) $(call ours,testing/fulltests,*_run)
LINT_TYPED = $(filter-out %/conftest.py,$(foreach file,$(call ours,tools testing,*.py), \
	$(if $(filter test_%,$(notdir $(file))),,$(file))))

# Upstream's headers count as the system's, which keeps the linters out of them.
LINT_CFLAGS = -O2 -Wall -Wextra -Werror -D_GNU_SOURCE \
	$(addprefix -I$(srcdir)/,include agent/mibgroup) \
	$(addprefix -isystem $(PATCHED_TREE)/,include agent agent/mibgroup snmplib .) \
	-isystem /usr/include/libnl3

.PHONY: lint lint-c lint-python lint-shell
lint: lint-shell lint-python lint-c

lint-shell:
	cd $(srcdir) && shellcheck $(LINT_SHELL)

lint-python: $(RUFF)
	cd $(srcdir) && $(RUFF) check --quiet . && $(RUFF) format --quiet --check .
	@echo mypy --strict
	@cd $(srcdir) && $(PYTHON) -m mypy --cache-dir=$(TOP)/mypy $(LINT_TYPED)
	@cd $(srcdir) && $(PYTHON) -m mypy --cache-dir=$(TOP)/mypy --python-version=3.9 -p driver

lint-c: patched
	@$(MAKE) --no-print-directory --keep-going -j$(JOBS) -Otarget $(LINT_C:%=$(BUILD)/lint/%.o)

$(BUILD)/lint/%.o: $(srcdir)/% $(addprefix $(srcdir)/,$(LINT_HEADERS) .clang-tidy)
	@echo "lint $*"
	@mkdir -p $(@D)
	@$(CC) $(LINT_CFLAGS) -c -o $@.new $<
	@clang-tidy --quiet $< -- $(LINT_CFLAGS) -fno-caret-diagnostics
	@mv $@.new $@

$(RUFF):
	$(PYTHON) -m venv $(TOP)/ruff-$(RUFF_VERSION)
	$(@D)/pip install --quiet ruff==$(RUFF_VERSION)
