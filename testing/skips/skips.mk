# The plugin with which .ci/run bounds the skips of every pytest suite.

CHECKS += check-skips
.PHONY: check-skips

check-skips:
	@$(HARNESS_PYTHON) -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) $(srcdir)/testing/skips
