# The tests that the patches bring, under Net-SNMP's own runner.
# needs(check): iproute2 libwrap0-dev net-tools perl util-linux valgrind

FULLTESTS_DIR = $(BUILD)/fulltests
FULLTESTS = $(notdir $(wildcard $(srcdir)/testing/fulltests/*/T[0-9]*))

# The runner builds in its working directory, which must not be the patched tree.
.PHONY: check-patch-tests
check-patch-tests: patched
	@mkdir -p $(FULLTESTS_DIR)
	cd $(FULLTESTS_DIR) && $(PATCHED_TREE)/testing/RUNFULLTESTS -F -g unit-tests,default \
		-D $(PATCHED_TREE) -d $(PATCHED_TREE) -r "/($$(echo $(FULLTESTS) | tr ' ' '|'))$$"

CHECKS += check-patch-tests
