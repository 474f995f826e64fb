/*
 * Binary search in a sorted, singly linked list, whose rows stay as they are.
 *
 * The index holds some of the rows, in the list's order, and takes in those that a search
 * has to step over.  So a new row needs no notice, and a lack of memory only costs time.
 * A row that leaves the list must be forgotten.
 */
#ifndef LIST_INDEX_H
#define LIST_INDEX_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct list_index_s {
    size_t          next_offset;
    void          **rows;
    size_t          count, room;
} list_index;

#define LIST_INDEX_OF(type) { offsetof(type, next), NULL, 0, 0 }

/* True of the rows up to some place in the list, and of none after it. */
typedef int     (list_index_is_before) (const void *row, const void *key);

NETSNMP_STATIC_INLINE void *
list_index_after(const list_index *known, void *head, const void *row)
{
    if (row)
        memcpy(&head, (const char *) row + known->next_offset, sizeof(head));
    return head;
}

NETSNMP_STATIC_INLINE int
list_index_insert(list_index *known, size_t place, void *row)
{
    if (known->count == known->room) {
        size_t          room = 2 * known->room + 8;
        void          **rows = (void **) realloc((void *) known->rows, room * sizeof(*rows));

        if (!rows)
            return 0;
        known->rows = rows;
        known->room = room;
    }
    memmove((void *) (known->rows + place + 1), (void *) (known->rows + place),
            (known->count++ - place) * sizeof(*known->rows));
    known->rows[place] = row;
    return 1;
}

/* The last row that is before the key, or NULL. */
NETSNMP_STATIC_INLINE void *
list_index_last_before(list_index *known, void *head, list_index_is_before *is_before,
                       const void *key)
{
    size_t          low = 0, high = known->count;
    void           *last, *row;

    while (low < high) {
        size_t          middle = (low + high) / 2;

        if (is_before(known->rows[middle], key))
            low = middle + 1;
        else
            high = middle;
    }
    last = low ? known->rows[low - 1] : NULL;
    while ((row = list_index_after(known, head, last)) && is_before(row, key)) {
        low += list_index_insert(known, low, row);
        last = row;
    }
    return last;
}

/* The first row that is not before the key, or NULL. */
NETSNMP_STATIC_INLINE void *
list_index_seek(list_index *known, void *head, list_index_is_before *is_before, const void *key)
{
    return list_index_after(known, head, list_index_last_before(known, head, is_before, key));
}

NETSNMP_STATIC_INLINE void
list_index_forget(list_index *known, const void *row)
{
    size_t          place;

    for (place = 0; place < known->count; place++)
        if (known->rows[place] == row) {
            memmove((void *) (known->rows + place), (void *) (known->rows + place + 1),
                    (--known->count - place) * sizeof(*known->rows));
            return;
        }
}

NETSNMP_STATIC_INLINE void
list_index_clear(list_index *known)
{
    free((void *) known->rows);
    known->rows = NULL;
    known->count = known->room = 0;
}

#endif                          /* LIST_INDEX_H */
