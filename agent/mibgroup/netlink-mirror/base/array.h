/* An array of records that grows at its end.  Start with it zeroed. */
#ifndef NETSNMP_MIRROR_ARRAY_H
#define NETSNMP_MIRROR_ARRAY_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct netsnmp_mirror_array {
    void           *records;
    size_t          count, room;
} netsnmp_mirror_array;

/* So many new records, zeroed; NULL when out of memory.  The others may move. */
static inline void *
netsnmp_mirror_array_extend(netsnmp_mirror_array *array, size_t size, size_t count)
{
    if (!array->records || array->room - array->count < count) {
        size_t          room = array->room + array->room / 2 + 15 + count;
        void           *records = realloc(array->records, room * size);

        if (!records)
            return NULL;
        array->records = records;
        array->room = room;
    }
    array->count += count;
    return memset((char *) array->records + (array->count - count) * size, 0, count * size);
}
#define netsnmp_mirror_array_add(array, size) netsnmp_mirror_array_extend(array, size, 1)

/* For one that was itself allocated, or NULL. */
static inline void
netsnmp_mirror_free_array(void *array)
{
    if (array)
        free(((netsnmp_mirror_array *) array)->records);
    free(array);
}

static inline void
netsnmp_mirror_array_sort(netsnmp_mirror_array *array, size_t size,
                          int (*compare)(const void *, const void *))
{
    if (array->count)
        qsort(array->records, array->count, size, compare);
}

/* In a sorted array, the place of the first record that is not before the key. */
static inline size_t
netsnmp_mirror_array_seek(const netsnmp_mirror_array *array, size_t size, const void *key,
                          int (*is_before)(const void *record, const void *key))
{
    size_t          low = 0, high = array->count;

    while (low < high) {
        size_t          middle = low + (high - low) / 2;

        if (is_before((const char *) array->records + middle * size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* For records that begin with a uint32_t, and are sorted by it. */
static inline int
netsnmp_mirror_by_number(const void *one, const void *other)
{
    uint32_t        first = *(const uint32_t *) one, second = *(const uint32_t *) other;

    return (first > second) - (first < second);
}

static inline int
netsnmp_mirror_has_lower_number(const void *record, const void *number)
{
    return netsnmp_mirror_by_number(record, number) < 0;
}

/* The first of them whose number is at least this; NULL if there is none. */
static inline void *
netsnmp_mirror_array_from(const netsnmp_mirror_array *array, size_t size, uint32_t least)
{
    size_t          at =
        netsnmp_mirror_array_seek(array, size, &least, netsnmp_mirror_has_lower_number);

    return at < array->count ? (char *) array->records + at * size : NULL;
}

#endif                          /* NETSNMP_MIRROR_ARRAY_H */
