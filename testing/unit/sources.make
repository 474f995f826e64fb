# What unit.mk and fuzz.mk both compile, and how.

MIRROR = agent/mibgroup/netlink-mirror
mirror_sources = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/$(MIRROR)/,$(1))))

# What runs on the mirror's threads, and so must stand without Net-SNMP.
THREAD_SOURCES = snmplib/btree.c $(call mirror_sources,base/workers.c model/*.c kernel/*.c host/*.c)
MIRROR_HEADERS = $(srcdir)/include/net-snmp/library/btree.h \
	$(wildcard $(srcdir)/$(MIRROR)/*.h $(srcdir)/$(MIRROR)/*/*.h)
MIRROR_CFLAGS = -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(srcdir)/include \
	-I$(srcdir)/agent/mibgroup \
	$(addprefix -isystem $(PATCHED_TREE)/,include agent agent/mibgroup snmplib) \
	-isystem /usr/include/libnl3
MIRROR_LIBS = -lmnl -lm -pthread \
	$(foreach dir,agent snmplib,-L$(PATCHED_TREE)/$(dir)/.libs \
		-Wl,-rpath,$(PATCHED_TREE)/$(dir)/.libs) \
	-lnetsnmpagent -lnetsnmp
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
