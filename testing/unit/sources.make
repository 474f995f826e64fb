# What unit.mk and fuzz.mk both compile, and how.

MIRROR = agent/mibgroup/netlink-mirror
mirror_files = $(patsubst $(srcdir)/%,%,$(sort $(shell find $(srcdir)/$(MIRROR) $(1))))
MIRROR_SOURCES := $(call mirror_files,-name '*.c' ! -name unavailable.c)
MIRROR_HEADERS := $(addprefix $(srcdir)/,include/net-snmp/library/btree.h \
	$(call mirror_files,-name '*.h'))

# What runs on the mirror's threads, and so must stand without Net-SNMP.
THREAD_SOURCES := snmplib/btree.c $(filter $(addprefix $(MIRROR)/,base/% model/% kernel/%),$(MIRROR_SOURCES)) \
	$(call mirror_files,-path '*/read/*.c')
MIRROR_CFLAGS = -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(srcdir)/include \
	-I$(srcdir)/agent/mibgroup \
	$(addprefix -isystem $(PATCHED_TREE)/,include agent agent/mibgroup snmplib) \
	-isystem /usr/include/libnl3
MIRROR_LIBS = -lmnl -lm -pthread \
	$(foreach dir,agent snmplib,-L$(PATCHED_TREE)/$(dir)/.libs \
		-Wl,-rpath,$(PATCHED_TREE)/$(dir)/.libs) \
	-lnetsnmpagent -lnetsnmp
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
