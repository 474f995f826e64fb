/*
 * The first com2sec entry that fits a community and a source, without trying each.
 *
 * The entries of one community that share a mask make a run, which is sorted by network.
 * A lookup searches each of the community's runs, and takes the find that was configured first.
 */
#ifndef COM2SEC_INDEX_H
#define COM2SEC_INDEX_H

#include <stdlib.h>
#include <string.h>

typedef struct com2sec_key_s {
    const char     *community;
    size_t          community_len;
    /* It fits a source that begins with these bytes, under the mask unless that is NULL. */
    const u_char   *network, *mask;
    size_t          network_len;
    const void     *entry;
    size_t          place, run_end;
} com2sec_key;

typedef struct com2sec_index_s {
    com2sec_key    *keys;
    size_t          count;
} com2sec_index;

/* Fills in the community and the network of an entry, and returns the next entry. */
typedef const void *(com2sec_describe) (const void *entry, com2sec_key *key);

NETSNMP_STATIC_INLINE int
com2sec_compare_community(const com2sec_key *key, const char *community, size_t length)
{
    if (key->community_len != length)
        return key->community_len < length ? -1 : 1;
    return length ? memcmp(key->community, community, length) : 0;
}

NETSNMP_STATIC_INLINE int
com2sec_compare_runs(const com2sec_key *a, const com2sec_key *b)
{
    int             order = com2sec_compare_community(a, b->community, b->community_len);

    if (order)
        return order;
    if (a->network_len != b->network_len)
        return a->network_len < b->network_len ? -1 : 1;
    return a->mask ? memcmp(a->mask, b->mask, a->network_len) : 0;
}

NETSNMP_STATIC_INLINE int
com2sec_compare_network(const com2sec_key *key, const u_char *source)
{
    size_t          i;
    int             order = 0;

    for (i = 0; !order && i < key->network_len; i++)
        order = key->network[i] - (source[i] & (key->mask ? key->mask[i] : 0xff));
    return order;
}

NETSNMP_STATIC_INLINE int
com2sec_compare_keys(const void *left, const void *right)
{
    const com2sec_key *a = (const com2sec_key *) left, *b = (const com2sec_key *) right;
    int             order = com2sec_compare_runs(a, b);

    if (!order)
        order = memcmp(a->network, b->network, a->network_len);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* Call it whenever the list changes. */
NETSNMP_STATIC_INLINE void
com2sec_index_clear(com2sec_index *known)
{
    free(known->keys);
    known->keys = NULL;
    known->count = 0;
}

NETSNMP_STATIC_INLINE int
com2sec_index_build(com2sec_index *known, const void *entry, com2sec_describe *describe)
{
    com2sec_key     unused, *keys;
    const void     *counted;
    size_t          i, count = 0;

    for (counted = entry; counted; counted = describe(counted, &unused))
        count++;
    if (!count || !(keys = (com2sec_key *) calloc(count, sizeof(*keys))))
        return 0;
    for (i = 0; i < count; i++) {
        keys[i].entry = entry;
        keys[i].place = i;
        entry = describe(entry, &keys[i]);
        keys[i].community_len = strlen(keys[i].community);
    }
    qsort(keys, count, sizeof(*keys), com2sec_compare_keys);
    for (i = count; i-- > 0;)
        keys[i].run_end = i + 1 < count && !com2sec_compare_runs(&keys[i], &keys[i + 1]) ?
            keys[i + 1].run_end : i + 1;
    known->keys = keys;
    known->count = count;
    return 1;
}

/*
 * Where to begin trying the entries of the list: at the first that fits, or NULL if none does,
 * or for lack of memory at the head.
 */
NETSNMP_STATIC_INLINE const void *
com2sec_index_find(com2sec_index *known, const void *head, com2sec_describe *describe,
                   const char *community, size_t length, const void *source)
{
    const com2sec_key *keys, *first = NULL;
    size_t          low = 0, high, middle, end;

    if (!known->keys && !com2sec_index_build(known, head, describe))
        return head;
    keys = known->keys;
    for (high = known->count; low < high;) {
        middle = (low + high) / 2;
        if (com2sec_compare_community(&keys[middle], community, length) < 0)
            low = keys[middle].run_end;
        else
            high = middle;
    }
    for (; low < known->count && !com2sec_compare_community(&keys[low], community, length);
         low = end) {
        for (end = high = keys[low].run_end; low < high;) {
            middle = (low + high) / 2;
            if (com2sec_compare_network(&keys[middle], (const u_char *) source) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < end && !com2sec_compare_network(&keys[low], (const u_char *) source) &&
            (!first || keys[low].place < first->place))
            first = &keys[low];
    }
    return first ? first->entry : NULL;
}

#endif                          /* COM2SEC_INDEX_H */
