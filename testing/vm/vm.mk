# The event tests, the model test and the comparison with stock on Debian's kernels, under qemu.
# docs/packaging.md describes KERNELS, KERNEL_DEB, VM_TESTS and VM_CPUS.
#
# needs(check-vm): qemu-system-x86 busybox-static cpio kmod pci.ids iw +check-system
# needs(check-vm-skips): +check-vm

KERNELS ?= bullseye bookworm
EVENT_TESTS = $(call system_tests,silent_changes audit link_events address_events route_events \
	dump_races link_traps)
VM_TESTS ?= $(EVENT_TESTS) test_model.py test_pci_nic.py test_bridges.py test_vlans_and_bonds.py \
	test_vrfs.py test_contexts.py test_context_creation.py test_queues.py \
	test_hung_servers.py::TestRealNfs \
	test_full_detail.py::test_type_and_connector test_compare.py test_compare_counters.py

GUESTS = $(addprefix guest-,$(if $(KERNEL_DEB),deb,$(KERNELS)))
# Emulation is some fifteen times slower than the machine, hence the long deadline.
VM_ENV = $(DRIVER_ENV) HARNESS_DEADLINE=$${HARNESS_DEADLINE:-120} \
	PYTHONPYCACHEPREFIX=$(TOP)/vm/pycache PYTHONDONTWRITEBYTECODE= PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
VM_PYTEST = $(PYTHON) -m pytest -p xdist.plugin --color=no $(PYTEST_FLAGS) \
	$(addprefix $(srcdir)/testing/system/,$(VM_TESTS))

.PHONY: check-vm check-vm-skips $(GUESTS)

# Collecting the tests here compiles them, which would take each guest a minute.
check-vm: patched stock
	@$(VM_ENV) $(VM_PYTEST) --collect-only -qq
	@$(MAKE) --no-print-directory --keep-going -j$(JOBS) $(GUESTS)

# CI's share: the tests that testing/skips/allowed.toml lets skip for what a kernel lacks.
check-vm-skips:
	@MODEL_SEEDS=1 MODEL_BURSTS=8 PYTEST_PLUGINS=skips.plugin \
	    $(MAKE) --no-print-directory check-vm KERNELS=bookworm \
	    VM_TESTS="$$($(HARNESS_PYTHON) -m skips)" PYTEST_FLAGS='--listed-for-vm $(PYTEST_FLAGS)'

$(GUESTS): guest-%:
	@$(VM_ENV) $(PYTHON) -m vm.boot $(if $(KERNEL_DEB),--kernel-deb '$(KERNEL_DEB)',--suite $*) \
	    $(addprefix --cpus=,$(VM_CPUS)) -- $(VM_PYTEST) -v -n 3 --dist loadgroup
