# libFuzzer targets.  `make check-fuzz FUZZ_RUNS=100000000` runs them long; an
# input that fails is saved in build/fuzz/, and its target replays it.
#
# needs(check check-fuzz): clang libclang-rt-dev +check-unit

include $(srcdir)/testing/unit/sources.make

FUZZ = $(BUILD)/fuzz
FUZZ_CC = clang
FUZZ_RUNS = 100000
FUZZ_TARGETS = $(patsubst $(srcdir)/testing/fuzz/%.c,%,$(wildcard $(srcdir)/testing/fuzz/fuzz_*.c))

$(FUZZ)/objects/%.o: $(srcdir)/%.c $(srcdir)/testing/fuzz/fuzz.h $(MIRROR_HEADERS) | patched
	@mkdir -p $(@D)
	@$(FUZZ_CC) -O1 $(MIRROR_CFLAGS) $(SANITIZERS) -fsanitize=fuzzer-no-link -c -o $@ $<

$(FUZZ)/objects/testing/fuzz/fuzz_directives.o: $(srcdir)/$(MIRROR)/directives.c

$(FUZZ)/libfuzzed.a: $(patsubst %.c,$(FUZZ)/objects/%.o,snmplib/btree.c $(MIRROR_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(FUZZ_TARGETS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/objects/testing/fuzz/%.o $(FUZZ)/libfuzzed.a
	@$(FUZZ_CC) $(SANITIZERS) -fsanitize=fuzzer -o $@ $^ $(FUZZ_WRAPS) \
		-lnetsnmpmibs $(MIRROR_LIBS)

$(FUZZ)/fuzz_snapshots: FUZZ_WRAPS = \
	-Wl,--wrap=netsnmp_mirror_socket_query,--wrap=netsnmp_mirror_read_lines

# The seeds are the messages that the unit tests build, a snapshot of each kind, and some text.
$(FUZZ)/seeds: $(addprefix $(BUILD)/unit/test_,parse parse_route samples) \
		$(srcdir)/testing/fuzz/snapshot_seeds.py
	@rm -rf $@ && mkdir -p $@
	@for test in $(filter-out %.py,$^); do CORPUS=$@/$${test##*/} $$test >/dev/null 2>&1; done
	@$(PYTHON) -B $(filter %.py,$^) $@
	@echo 'e0: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16' >$@/dev
	@printf 'ifIndex \t2\nIp6InOctets \t3\n' >$@/dev_snmp6
	@printf '%s\n' '1 0 0:1 / /a ro - nfs s:/ rw' '2 1 0:2 / /a/b\040c rw shared:1 - xfs d ro' >$@/mounts
	@printf '"always" # a comment' >$@/directive
	@printf '%s' 'ifAlias,allTables routes' >$@/features
	@printf '%s' 'name cali* "tap[0-9]"' >$@/names
	@printf '%s' 'kind veth' >$@/kinds
	@printf '%s' '.2 14:2 18:"a" $$ name:0x652d kind:"tun" mac:0x525400000001 absent:9' >$@/saved
	@for word in yes no demand stock full memory 1000000; do printf $$word >$@/$$word; done

.PHONY: check-fuzz
check-fuzz: $(FUZZ_TARGETS:%=$(FUZZ)/%) $(FUZZ)/seeds
	@cd $(FUZZ) && for target in $(FUZZ_TARGETS); do \
		rm -rf corpus && mkdir corpus; \
		./$$target -seed=$${SEED:-1} -runs=$(FUZZ_RUNS) -max_len=1024 -timeout=60 \
			corpus seeds 2>$$target.log || { tail -n 60 $$target.log; exit 1; }; \
		echo "$$target: $$(tail -n 1 $$target.log)"; \
	done

CHECKS += check-fuzz
