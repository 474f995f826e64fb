# The comparison with stock and the model test on Debian's packaged kernel, under qemu.
# KERNEL_DEB=linux-image-....deb boots another; VM_TESTS gives other arguments to pytest.
#
# needs(check-vm): qemu-system-x86 busybox-static cpio kmod pci.ids +check-system

VM_TESTS ?= -k 'compare or test_model or test_pci_nic or test_type_and_connector'

.PHONY: check-vm

# Emulation is some twenty times slower than the machine, hence the patience.
check-vm: patched stock
	HARNESS_DEADLINE=120 $(HARNESS_PYTHON) $(srcdir)/testing/vm/boot.py --cache $(BUILD)/vm \
	    $(if $(KERNEL_DEB),--kernel-deb '$(KERNEL_DEB)') -- \
	    $(PYTHON) -m pytest -v --color=no -n 2 $(VM_TESTS) $(srcdir)/testing/system
