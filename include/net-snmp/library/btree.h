/*
 * An ordered set of fixed-size records, stored inline in a B+-tree.
 *
 * Records are ordered by memcmp() of their first key_size bytes, so numbers
 * in a key are stored big-endian.  Keys are unique.  Records are aligned as
 * the elements of a malloc()ed array of them would be.
 *
 * Records move: an insert or a remove invalidates every record pointer and
 * every cursor.  A tree remembers where it was last searched, so only one
 * thread at a time may use it, even to read.  It needs only the C library.
 */
#ifndef NETSNMP_BTREE_H
#define NETSNMP_BTREE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct netsnmp_btree_s netsnmp_btree;

/* A position in a tree.  Its members are private. */
typedef struct netsnmp_btree_cursor_s {
    struct netsnmp_btree_node_s *leaf;
    size_t          index;
    size_t          record_size;
} netsnmp_btree_cursor;

/* NULL when out of memory, or unless 0 < key_size <= record_size <= 65536. */
netsnmp_btree  *netsnmp_btree_create(size_t record_size, size_t key_size);

/* Accepts NULL. */
void            netsnmp_btree_free(netsnmp_btree *tree);

/* Removes every record. */
void            netsnmp_btree_clear(netsnmp_btree *tree);

/* The number of records. */
size_t          netsnmp_btree_size(const netsnmp_btree *tree);

/* The record with this key, or NULL. */
void           *netsnmp_btree_find(const netsnmp_btree *tree, const void *key);

/*
 * The record with this key: the existing one, or a new one that is zero after
 * its key.  Sets *created, unless that is NULL, to whether it is new.  When
 * out of memory, returns NULL and leaves the records as they were.
 */
void           *netsnmp_btree_insert(netsnmp_btree *tree, const void *key,
                                     int *created);

/* The same, but copies a whole record from outside the tree over it. */
void           *netsnmp_btree_put(netsnmp_btree *tree, const void *record);

/*
 * Returns 1 if the record was there, else 0.  Never allocates.  The key may
 * point into the tree.
 */
int             netsnmp_btree_remove(netsnmp_btree *tree, const void *key);

/*
 * The first record whose key is not less than this one, or the first of all
 * when key is NULL; NULL if there is none.  The cursor may be NULL.
 */
void           *netsnmp_btree_seek(const netsnmp_btree *tree, const void *key,
                                   netsnmp_btree_cursor *cursor);

/* Advances to the next record.  Returns NULL at the end, and ever after. */
void           *netsnmp_btree_next(netsnmp_btree_cursor *cursor);

#ifdef __cplusplus
}
#endif

#endif                          /* NETSNMP_BTREE_H */
