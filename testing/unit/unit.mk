# cmocka tests, under ASan and UBSan.  `SEED=n make check-unit` reseeds them.
#
# needs(check check-unit): libcmocka-dev libmnl-dev binutils

include $(srcdir)/testing/unit/sources.make

UNIT = $(BUILD)/unit
# The mirror's symbols are hidden, so the tests link its objects.
UNIT_SOURCES = snmplib/btree.c $(MIRROR_SOURCES) \
	$(filter-out testing/unit/test_%, \
		$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/testing/unit/*.c)))
UNIT_TESTS = $(patsubst $(srcdir)/testing/unit/%.c,$(UNIT)/%, \
	$(wildcard $(srcdir)/testing/unit/test_*.c))
# Each function that a file here defines as __wrap_NAME takes the place of NAME,
# but not in the shared libraries, whatever the linker thinks.
UNIT_LIBS = $$(sed -n 's/^__wrap_\([a-z_]*\)(.*/-Wl,--wrap=\1/p' $(srcdir)/testing/unit/*.c) \
	-Wl,--allow-shlib-undefined -lcmocka -lnetsnmpmibs $(MIRROR_LIBS)

$(UNIT)/sanitized/%.o: $(srcdir)/%.c $(MIRROR_HEADERS) $(wildcard $(srcdir)/testing/unit/*.h) | patched
	@mkdir -p $(@D)
	@$(CC) -O1 $(MIRROR_CFLAGS) $(SANITIZERS) -c -o $@ $<

$(UNIT)/plain/%.o: $(srcdir)/%.c $(MIRROR_HEADERS) | patched
	@mkdir -p $(@D)
	@$(CC) -O0 $(MIRROR_CFLAGS) -c -o $@ $<

$(UNIT)/libunit.a: $(UNIT_SOURCES:%.c=$(UNIT)/sanitized/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(UNIT_TESTS): $(UNIT)/%: $(UNIT)/sanitized/testing/unit/%.o $(UNIT)/libunit.a
	@$(CC) $(SANITIZERS) -o $@ $^ $(UNIT_LIBS)

STRUCTURE_CHECKS = check-thread-symbols check-statics check-includes check-exports

.PHONY: check-unit $(STRUCTURE_CHECKS)
check-unit: $(UNIT_TESTS) $(STRUCTURE_CHECKS)
	@failed=; for test in $(UNIT_TESTS); do \
		echo "$$test"; "$$test" || failed="$$failed $${test##*/}"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }

check-thread-symbols: $(THREAD_SOURCES:%.c=$(UNIT)/plain/%.o)
	@$(srcdir)/testing/unit/thread_symbols.sh $^

# State belongs to the entry points: the top folder, a feature's descriptor, and its hooks.
check-statics: $(patsubst %.c,$(UNIT)/plain/%.o, \
		$(call mirror_files,-mindepth 2 -name '*.c' ! -name feature.c ! -name hooks.c))
	@$(srcdir)/testing/unit/statics.sh $^

check-includes:
	@$(srcdir)/testing/unit/includes.sh $(srcdir)/$(MIRROR)

check-exports: patched
	@$(srcdir)/testing/unit/exports.sh $(PATCHED_TREE)

CHECKS += check-unit
