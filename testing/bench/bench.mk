# The demo and the benchmark; see docs/performance.md.
#
# needs(demo bench): iproute2 util-linux mount
# needs(bench): +package prometheus-node-exporter
# needs(bench-doc): gnuplot-nox

BENCH_DIR = $(BUILD)/bench
BENCH_SRC = $(srcdir)/testing/bench
BENCH_CFLAGS = -O2 -g -Wall -Wextra -Werror
BENCH_PYTHON = BENCH_DIR='$(BENCH_DIR)' $(HARNESS_PYTHON)
BENCH_JSON = $(BENCH_DIR)/results.json
BENCH_TOOLS = $(BENCH_DIR)/echo $(BENCH_DIR)/manager $(BENCH_DIR)/routegen

# Stock's library, so that both agents face the same client.
$(BENCH_DIR)/manager: $(wildcard $(BENCH_SRC)/manager/*) | stock
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) -isystem $(SNMPD_STOCK)/include -o $@ $(filter %.c,$^) \
		-L$(SNMPD_STOCK)/lib -Wl,-rpath,$(SNMPD_STOCK)/lib -lnetsnmp -pthread

$(BENCH_DIR)/echo: $(BENCH_SRC)/echo.c
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) -o $@ $<

$(BENCH_DIR)/routegen: $(BENCH_SRC)/routegen.c
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) -o $@ $< -lmnl

CHECKS += check-bench
.PHONY: demo bench bench-doc check-bench

demo: patched stock $(BENCH_TOOLS)
	@$(BENCH_PYTHON) -m bench.demo

ifeq ($(SUBJECTS),source)
BENCH_SUBJECTS = --release='$(VERSION)'
bench: patched
else
BENCH_SUBJECTS = --package="$(or $(PACKAGE),$$(ls -t $(BUILD)/package/snmpd-dense_*.deb | head -1))"
bench: $(if $(PACKAGE),,package)
endif

bench: stock $(BENCH_TOOLS)
	@$(BENCH_PYTHON) -m bench --json '$(BENCH_JSON)' $(BENCH_SUBJECTS) \
		$(addprefix --seed=,$(SEED)) $(addprefix --links=,$(LINKS)) \
		$(addprefix --routes=,$(ROUTES)) $(addprefix --seconds=,$(DURATION)) \
		$(addprefix --references=,$(REFERENCES)) $(addprefix --baseline=,$(BASELINE)) $(SCENARIOS)

bench-doc:
	@$(BENCH_PYTHON) -m bench.document '$(BENCH_JSON)' '$(srcdir)/docs/figures.md' \
		'$(srcdir)/docs/performance.md' '$(srcdir)/README.md'

check-bench:
	@$(BENCH_PYTHON) -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) $(BENCH_SRC)
