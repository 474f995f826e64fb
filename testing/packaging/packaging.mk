# Checks of the driver and of what it ships. docs/packaging.md says what each proves.
#
# needs(check): python3-pytest python3-pytest-xdist erlang-snmp +rpm
# needs(check): build-essential debhelper apt-utils gpg gpg-agent createrepo-c
# needs(check-apply): quilt
# needs(check-abi): abigail-tools
# needs(check-matrix): clang gcc-multilib musl-tools
# needs(check-upstream): libtool net-tools
# needs(check-repairs): +pull-request openssl python3-pytest-xdist
# needs(check-deb): +deb mmdebstrap
# needs(check-package): mmdebstrap systemd-container lintian

PACKAGING = $(srcdir)/testing/packaging
PACKAGING_PYTEST = $(DRIVER_ENV) $(PYTHON) -B -m pytest $(PYTEST_FLAGS)
SLOW_CHECKS = check-abi check-series check-matrix check-upstream check-install check-deb

CHECKS += check-driver check-interface
.PHONY: check-driver check-interface check-apply check-repairs check-package $(SLOW_CHECKS)

check-driver:
	@$(PACKAGING_PYTEST) -q -n $(JOBS) $(PACKAGING)/test_driver.py $(PACKAGING)/test_bootstrap.py \
		$(PACKAGING)/test_rpm.py $(PACKAGING)/test_metadata.py \
		$(PACKAGING)/test_package.py $(PACKAGING)/test_switch.py \
		$(PACKAGING)/test_fitting.py $(PACKAGING)/test_handing_on.py

check-interface: patched stock
	@$(PACKAGING_PYTEST) -q -n $(JOBS) $(wildcard $(PACKAGING)/test_release_*.py)

check-apply:
	@$(PACKAGING_PYTEST) -q -n $(JOBS) $(PACKAGING)/test_apply.py

check-repairs:
	@$(PACKAGING_PYTEST) -q -n $(JOBS) $(PACKAGING)/test_repairs.py

check-abi check-upstream: patched stock
check-series check-matrix check-install: stock
$(SLOW_CHECKS): check-%:
	@$(PACKAGING_PYTEST) -v -s $(PACKAGING)/test_$*.py

check-package: stock
	@$(PACKAGING_PYTEST) -v -s $(PACKAGING)/test_package_story.py
