# Stock against patched on the operator's own host. See docs/differences.md.
#
# needs(compare): python3 iproute2

COMPARE_FLAGS ?=

.PHONY: compare
compare: patched stock
	@$(HARNESS_PYTHON) -m compare $(COMPARE_FLAGS)
