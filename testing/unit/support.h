/* What every unit test includes: cmocka, seeded randomness and a watched heap. */
#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A cmocka setup: restarts the generator from $SEED (default 1). */
int             unit_setup(void **state);

/* A cmocka teardown: fails the test if it leaked. */
int             unit_teardown(void **state);

#define unit_test_case(f) \
    cmocka_unit_test_setup_teardown(f, unit_setup, unit_teardown)

/* A number from 0 to bound - 1. */
uint32_t        random_below(uint32_t bound);

/* What the code under test has taken from the heap. */
typedef struct {
    size_t          bytes;      /* held now */
    size_t          calls;      /* allocations tried so far */
    uint32_t        fail_one_in;        /* set it: 0 for never, 1 for always */
} unit_heap;

extern unit_heap heap;

#endif
