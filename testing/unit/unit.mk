# cmocka tests, under ASan and UBSan.  `SEED=n make check-unit` reseeds them.
#
# needs(check check-unit): libcmocka-dev libmnl-dev binutils

include $(srcdir)/testing/unit/sources.make

UNIT = $(BUILD)/unit
UNIT_SOURCES = $(THREAD_SOURCES) $(MIRROR)/store/objects.c $(MIRROR)/handler/codec.c \
	testing/unit/support.c testing/unit/messages.c
UNIT_TESTS = $(patsubst $(srcdir)/testing/unit/%.c,$(UNIT)/%, \
	$(wildcard $(srcdir)/testing/unit/test_*.c))
UNIT_LIBS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free -lcmocka $(MIRROR_LIBS)

$(UNIT)/sanitized/%.o: $(srcdir)/%.c $(MIRROR_HEADERS) $(wildcard $(srcdir)/testing/unit/*.h) | patched
	@mkdir -p $(@D)
	@$(CC) -O1 $(MIRROR_CFLAGS) $(SANITIZERS) -c -o $@ $<

$(UNIT)/plain/%.o: $(srcdir)/%.c $(MIRROR_HEADERS) | patched
	@mkdir -p $(@D)
	@$(CC) -O0 $(MIRROR_CFLAGS) -c -o $@ $<

$(UNIT)/libunit.a: $(UNIT_SOURCES:%.c=$(UNIT)/sanitized/%.o)
	@rm -f $@
	@$(AR) rcs $@ $^

$(UNIT_TESTS): $(UNIT)/%: $(UNIT)/sanitized/testing/unit/%.o $(UNIT)/libunit.a
	@$(CC) $(SANITIZERS) -o $@ $^ $(UNIT_LIBS)

.PHONY: check-unit check-thread-symbols
check-unit: $(UNIT_TESTS) check-thread-symbols
	@for test in $(UNIT_TESTS); do echo "$$test"; "$$test" || exit; done

check-thread-symbols: $(THREAD_SOURCES:%.c=$(UNIT)/plain/%.o)
	@$(srcdir)/testing/unit/thread_symbols.sh $^

CHECKS += check-unit
