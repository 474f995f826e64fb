# What unit.mk and fuzz.mk both compile, and how.

MIRROR = agent/mibgroup/netlink-mirror

# What runs on the mirror's threads, and so must stand without Net-SNMP.
THREAD_SOURCES = snmplib/btree.c \
	$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/$(MIRROR)/kernel/*.c)) \
	$(addprefix $(MIRROR)/store/,paths.c routes.c route_doubts.c route_events.c)
MIRROR_HEADERS = $(srcdir)/include/net-snmp/library/btree.h \
	$(wildcard $(srcdir)/$(MIRROR)/*.h $(srcdir)/$(MIRROR)/*/*.h)
MIRROR_CFLAGS = -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(srcdir)/include \
	-I$(srcdir)/agent/mibgroup -isystem $(PATCHED_TREE)/include
MIRROR_LIBS = -lmnl -pthread \
	-L$(PATCHED_TREE)/snmplib/.libs -Wl,-rpath,$(PATCHED_TREE)/snmplib/.libs -lnetsnmp
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
