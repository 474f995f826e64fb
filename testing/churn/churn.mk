# The model test, run long. Its short form and the fault tests are part of check-system.
#
# needs(check check-system): gcc libc6-dev binutils smitools erlang-snmp
# needs(soak): python3-pytest python3-pytest-xdist iproute2 util-linux mount

# Each seed is one trial with each netlinkDetail, and one with netlinkStableIndexes. Other seeds
# every day, unless SEEDS names some.
SEEDS ?= $(shell day=$$(date +%Y%j); echo $${day}00-$${day}39)
BURSTS ?= 200

.PHONY: soak

soak: patched stock
	MODEL_SEEDS='$(SEEDS)' MODEL_BURSTS='$(BURSTS)' \
	    $(SYSTEM_PYTEST) $(srcdir)/testing/system/test_model.py
