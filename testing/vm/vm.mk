# The comparison with stock and the model test on Debian's packaged kernel, under qemu.
# KERNEL_DEB=linux-image-....deb boots another; VM_TESTS names other tests in testing/system.
#
# needs(check-vm): qemu-system-x86 busybox-static cpio kmod pci.ids +check-system

VM_TESTS ?= test_pci_nic.py test_full_detail.py::test_type_and_connector test_model.py \
	test_compare.py test_compare_counters.py

.PHONY: check-vm

# Emulation is some twenty times slower than the machine, hence the patience.
check-vm: patched stock
	HARNESS_DEADLINE=120 $(HARNESS_PYTHON) $(srcdir)/testing/vm/boot.py --cache $(BUILD)/vm \
	    $(if $(KERNEL_DEB),--kernel-deb '$(KERNEL_DEB)') -- \
	    $(PYTHON) -m pytest -v --color=no -n 2 $(addprefix $(srcdir)/testing/system/,$(VM_TESTS))
