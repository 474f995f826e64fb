# cmocka tests, under ASan and UBSan.  `make check-unit SEED=n` reseeds them.
# needs(check): libcmocka-dev
# needs(check-unit): libcmocka-dev

UNIT_DIR = $(BUILD)/unit
UNIT_CFLAGS = -O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE \
	-fsanitize=address,undefined -fno-sanitize-recover=all \
	-I$(srcdir)/include -I$(srcdir)/agent/mibgroup
UNIT_LIBS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free -lcmocka
UNIT_TESTS = $(patsubst $(srcdir)/testing/unit/%.c,$(UNIT_DIR)/%, \
	$(wildcard $(srcdir)/testing/unit/test_*.c))
UNIT_COMMON = $(srcdir)/testing/unit/support.c $(srcdir)/snmplib/btree.c \
	$(wildcard $(srcdir)/testing/unit/*.h $(srcdir)/include/net-snmp/library/*.h)

$(UNIT_DIR)/test_%: $(srcdir)/testing/unit/test_%.c $(UNIT_COMMON)
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) -o $@ $(filter %.c,$^) $(UNIT_LIBS)

.PHONY: check-unit
check-unit: $(UNIT_TESTS)
	@for test in $^; do echo "$$test"; "$$test" || exit; done

CHECKS += check-unit
