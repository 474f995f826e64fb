# The Ansible role, the container image, its manifest and the SELinux module.
# docs/packaging.md says what each check shows. PACKAGE=FILE takes a package that is already built.
#
# needs(check-ansible): +repository +check-package ansible-core
# needs(check-container): +package +check-package podman crun python3-yaml python3-venv
# needs(check-selinux): +package +check-package qemu-system-x86 e2fsprogs

# Not in Debian, so it comes from PyPI into build/.
VALIDATOR_VERSION = 1.37.0
VALIDATOR = $(TOP)/kubernetes-validate-$(VALIDATOR_VERSION)/bin/kubernetes-validate

.PHONY: check-ansible check-container check-manifest check-selinux

check-container: check-manifest
check-ansible check-container check-selinux: check-%: stock $(if $(PACKAGE),,package)
	@PACKAGE="$(or $(PACKAGE),$$(echo $(BUILD)/package/*.deb))" \
		$(PACKAGING_PYTEST) -v $(srcdir)/testing/packaging/test_$*.py

check-manifest: $(VALIDATOR)
	$(VALIDATOR) --strict $(srcdir)/packaging/container/daemonset.yaml

$(VALIDATOR):
	$(PYTHON) -m venv $(TOP)/kubernetes-validate-$(VALIDATOR_VERSION)
	$(@D)/pip install --quiet kubernetes-validate==$(VALIDATOR_VERSION)
