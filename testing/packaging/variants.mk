# The system suite on other builds: with sanitizers, and with the modules that the usual build leaves out.
#
# needs(sanitized optional-tables): +both
# needs(optional-tables): libsensors-dev openssl
# needs(check-other-readers): +check-system librpm-dev libpcre3-dev rpm

.PHONY: sanitized asan tsan check-asan check-tsan check-sanitized check-suppressions
.PHONY: optional-tables optional optional-stock check-optional-tables check-other-readers

# Runs a check on the builds that SNMPD_PATCHED and SNMPD_STOCK name, as they are.
AS_BUILT = --no-print-directory --old-file=patched --old-file=stock

COMMA = ,
sanitized = ASAN_OPTIONS=detect_leaks=0 $(DRIVER) variant $(1) '$(3)' \
	'CC=$(CC) -fsanitize=$(2)' 'CFLAGS=-g -O1 -fno-omit-frame-pointer'

sanitized: asan tsan

asan:
	@$(call sanitized,asan,address$(COMMA)undefined)

tsan:
	@$(call sanitized,tsan,thread)
	@$(CC) -D_GNU_SOURCE -shared -fPIC -o $(BUILD)/tsan/signals.so $(PACKAGING)/deliver_signals.c

# The system suite's harness fails a test whose agent leaves a sanitizer's report.
check-asan: asan stock
	ASAN_OPTIONS=detect_stack_use_after_return=1 \
	LSAN_OPTIONS=suppressions=$(PACKAGING)/suppressions/lsan:print_suppressions=0 \
	UBSAN_OPTIONS=suppressions=$(PACKAGING)/suppressions/ubsan:print_stacktrace=1 \
		$(MAKE) $(AS_BUILT) check-system SNMPD_PATCHED=$(BUILD)/asan

check-tsan: tsan stock
	LD_PRELOAD=$(BUILD)/tsan/signals.so \
		$(MAKE) $(AS_BUILT) check-system SNMPD_PATCHED=$(BUILD)/tsan

# CI's share.  TSan gets the tests in which threads meet, and also sees a use after free there.
# ASan gets those in which rows and requests are freed; the model test stands for the event tests.
TSAN_TESTS = $(call system_tests,audit parking faults sockets mounts processes disks packages \
	contexts errands stable_indexes) \
	test_dump_races.py::test_links_come_and_go_during_their_dump \
	test_scripts.py::test_a_faulty_script_is_logged_once_and_leaves_nothing
ASAN_TESTS = $(call system_tests,parking faults set_mixtures stock_faults model scripts \
	contexts context_creation bridges saved_aliases stream_peers stream_reconnects \
	bad_peers errands set_order monitors order_model) \
	test_library_users.py::test_a_subagent_answers_a_getbulk

check-sanitized:
	@$(MAKE) --no-print-directory check-asan SYSTEM_TESTS='$(ASAN_TESTS)'
	@$(MAKE) --no-print-directory check-tsan SYSTEM_TESTS='$(TSAN_TESTS)'

check-suppressions: stock
	@$(call sanitized,asan-stock,address$(COMMA)undefined,none)
	@UBSAN_OPTIONS=print_stacktrace=1 $(PACKAGING_PYTEST) -q $(PACKAGING)/test_suppressions.py

USUAL_MODULES = $(shell $(DRIVER_ENV) $(PYTHON) -Bc 'import driver.build; print(driver.build.MODULES)')
OPTIONAL_MODULES = ip-mib/ipv4InterfaceTable ip-mib/ipv6InterfaceTable ucd-snmp/lmsensorsMib \
	mibII/mta_sendmail
with_optional_tables = $(DRIVER) variant $(1) '$(2)' \
	'--with-mib-modules=$(USUAL_MODULES) $(OPTIONAL_MODULES)' \
	--with-transports=TLSTCP --with-security-modules=tsm

optional-tables: optional optional-stock

optional:
	@$(call with_optional_tables,$@)

optional-stock:
	@$(call with_optional_tables,$@,none)

# With SNMPD_OPTIONAL, a test of these tables fails rather than skips where they are missing.
# Stock crashes if -I starts ifTable without them, which leaves nothing to compare with.
OPTIONAL_CHECKS ?= check-compare
check-optional-tables: optional-tables
	SNMPD_OPTIONAL=yes PYTEST_ADDOPTS='--deselect=test_directives.py::test_module_lists[ifTable' \
		$(MAKE) $(AS_BUILT) $(OPTIONAL_CHECKS) \
		SNMPD_PATCHED=$(BUILD)/optional SNMPD_STOCK=$(BUILD)/optional-stock

# A build as for a host that has rpm in place of dpkg, printers and PCRE.
check-other-readers:
	@$(DRIVER) variant readers '' --with-rpm --with-pcre ac_cv_path_DPKG_QUERY_PATH= \
		ac_cv_path_LPSTAT_PATH=$(PACKAGING)/lpstat.sh $(FLAGS)
	$(MAKE) $(AS_BUILT) check-system SNMPD_PATCHED=$(BUILD)/readers SYSTEM_TESTS=test_other_readers.py
