# Checks of the driver and of what it ships. docs/packaging.md says what each proves.
#
# needs(check): python3-pytest python3-pytest-xdist
# needs(check-apply): quilt
# needs(check-abi): abigail-tools
# needs(check-matrix): clang gcc-multilib musl-tools
# needs(check-upstream): libtool net-tools
# needs(check-deb): +deb mmdebstrap

PACKAGING = $(srcdir)/testing/packaging
PACKAGING_PYTEST = $(DRIVER_ENV) $(PYTHON) -B -m pytest $(PYTEST_FLAGS)
SLOW_CHECKS = check-abi check-series check-matrix check-upstream check-install check-deb

CHECKS += check-driver
.PHONY: check-driver check-apply $(SLOW_CHECKS) check-asan check-tsan check-suppressions

check-driver:
	@$(PACKAGING_PYTEST) -q -n $(JOBS) $(PACKAGING)/test_driver.py $(PACKAGING)/test_bootstrap.py

check-apply:
	@$(PACKAGING_PYTEST) -q $(PACKAGING)/test_apply.py

check-abi check-upstream: patched stock
check-series check-matrix check-install: stock
$(SLOW_CHECKS): check-%:
	@$(PACKAGING_PYTEST) -v -s $(PACKAGING)/test_$*.py

# The system suite's harness fails a test whose agent leaves a sanitizer's report.
COMMA = ,
sanitized = ASAN_OPTIONS=detect_leaks=0 $(DRIVER) variant $(1) '$(3)' \
	'CC=$(CC) -fsanitize=$(2)' 'CFLAGS=-g -O1 -fno-omit-frame-pointer'
SYSTEM_SUITE = --no-print-directory --old-file=patched --old-file=stock check-system

check-asan: stock
	@$(call sanitized,asan,address$(COMMA)undefined)
	ASAN_OPTIONS=detect_stack_use_after_return=1 \
	LSAN_OPTIONS=suppressions=$(PACKAGING)/suppressions/lsan:print_suppressions=0 \
	UBSAN_OPTIONS=suppressions=$(PACKAGING)/suppressions/ubsan:print_stacktrace=1 \
		$(MAKE) $(SYSTEM_SUITE) SNMPD_PATCHED=$(BUILD)/asan

check-tsan: stock
	@$(call sanitized,tsan,thread)
	@$(CC) -D_GNU_SOURCE -shared -fPIC -o $(BUILD)/tsan/signals.so $(PACKAGING)/deliver_signals.c
	LD_PRELOAD=$(BUILD)/tsan/signals.so $(MAKE) $(SYSTEM_SUITE) SNMPD_PATCHED=$(BUILD)/tsan

check-suppressions: stock
	@$(call sanitized,asan-stock,address$(COMMA)undefined,none)
	@UBSAN_OPTIONS=print_stacktrace=1 $(PACKAGING_PYTEST) -q $(PACKAGING)/test_suppressions.py
