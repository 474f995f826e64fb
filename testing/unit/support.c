/* See support.h.  The linker's --wrap sends allocations here. */

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

unit_heap       heap;

static uint64_t generator;

int
unit_setup(void **state)
{
    const char     *seed = getenv("SEED");

    (void) state;
    generator = seed ? strtoull(seed, NULL, 0) : 1;
    heap = (unit_heap) { 0, 0, 0 };
    return 0;
}

int
unit_teardown(void **state)
{
    (void) state;
    heap.fail_one_in = 0;
    if (heap.bytes)
        print_error("%zu bytes leaked\n", heap.bytes);
    return heap.bytes ? -1 : 0;
}

uint32_t
random_below(uint32_t bound)
{
    generator = generator * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t) ((generator >> 32) * bound >> 32);
}

static int
allocation_fails(void)
{
    heap.calls++;
    return heap.fail_one_in && random_below(heap.fail_one_in) == 0;
}

static void *
counted(void *block)
{
    heap.bytes += malloc_usable_size(block);
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void           *__real_malloc(size_t size);
void           *__real_calloc(size_t count, size_t size);
void           *__real_realloc(void *block, size_t size);
void            __real_free(void *block);

void *
__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : counted(__real_malloc(size));
}

void *
__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : counted(__real_calloc(count, size));
}

void *
__wrap_realloc(void *block, size_t size)
{
    if (allocation_fails())
        return NULL;
    heap.bytes -= malloc_usable_size(block);
    return counted(__real_realloc(block, size));
}

void
__wrap_free(void *block)
{
    heap.bytes -= malloc_usable_size(block);
    __real_free(block);
}

/* The mirror frees this block, so it must come from the watched heap. */
void           *
__wrap_netsnmp_memdup(const void *from, size_t size)
{
    void           *copy = malloc(size);

    return copy ? memcpy(copy, from, size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
