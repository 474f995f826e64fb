/*
 * A program as a user of release 1.0 could have written it.  With
 * -DOLD_BINARY it stands for one that was compiled then and never again, so
 * it does without today's header.
 */
#include <assert.h>
#include <stddef.h>
#include <string.h>

struct cursor_1_0 {
    struct netsnmp_btree_node_s *leaf;
    size_t          index;
    size_t          record_size;
};

#ifdef OLD_BINARY
typedef struct netsnmp_btree_s netsnmp_btree;
typedef struct cursor_1_0 netsnmp_btree_cursor;
#else
#include <net-snmp/library/btree.h>
#endif

#define SAME_OFFSET(member) \
    (offsetof(netsnmp_btree_cursor, member) == offsetof(struct cursor_1_0, member))

/* Callers allocate cursors, so their layout is part of the ABI. */
static_assert(sizeof(netsnmp_btree_cursor) == sizeof(struct cursor_1_0), "cursor size");
static_assert(SAME_OFFSET(leaf) && SAME_OFFSET(index) && SAME_OFFSET(record_size),
              "cursor layout");

/* These conflict with a header in which a type has changed. */
/* NOLINTBEGIN(readability-redundant-declaration) */
netsnmp_btree  *netsnmp_btree_create(size_t record_size, size_t key_size);
void            netsnmp_btree_free(netsnmp_btree *tree);
size_t          netsnmp_btree_size(const netsnmp_btree *tree);
void           *netsnmp_btree_find(const netsnmp_btree *tree, const void *key);
void           *netsnmp_btree_insert(netsnmp_btree *tree, const void *key, int *created);
int             netsnmp_btree_remove(netsnmp_btree *tree, const void *key);
void           *netsnmp_btree_seek(const netsnmp_btree *tree, const void *key,
                                   netsnmp_btree_cursor *cursor);
void           *netsnmp_btree_next(netsnmp_btree_cursor *cursor);
/* NOLINTEND(readability-redundant-declaration) */

/* Enough for several leaves.  The keys are the even numbers. */
#define RECORDS 5000
#define KEY_SIZE 2

struct record {
    unsigned char   key[KEY_SIZE];
    int             value;
};

static const unsigned char *
key_of(int number)
{
    static unsigned char key[KEY_SIZE];

    key[0] = (unsigned char) (number >> 8);
    key[1] = (unsigned char) number;
    return key;
}

static void
fill(netsnmp_btree *tree)
{
    struct record  *record;
    int             number, created;

    for (number = 2 * (RECORDS - 1); number >= 0; number -= 2) {
        record = netsnmp_btree_insert(tree, key_of(number), &created);
        assert(record && created && record->value == 0);
        record->value = number;
    }
    record = netsnmp_btree_insert(tree, key_of(8), &created);
    assert(record && !created && record->value == 8);
    assert(netsnmp_btree_insert(tree, key_of(8), NULL));
    assert(netsnmp_btree_size(tree) == RECORDS);
}

static void
walk(const netsnmp_btree *tree)
{
    struct {
        netsnmp_btree_cursor cursor;
        char            after[8];
    } held = { .after = "intact" };
    const struct record *record = netsnmp_btree_seek(tree, NULL, &held.cursor);
    int             number;

    for (number = 0; number < 2 * RECORDS; number += 2) {
        assert(record && record->value == number);
        record = netsnmp_btree_next(&held.cursor);
    }
    assert(!record && !netsnmp_btree_next(&held.cursor));
    assert(strcmp(held.after, "intact") == 0);
}

int
main(void)
{
    netsnmp_btree  *tree = netsnmp_btree_create(sizeof(struct record), KEY_SIZE);
    const struct record *record;

    assert(tree);
    assert(!netsnmp_btree_create(4, 0) && !netsnmp_btree_create(4, 5));
    fill(tree);
    walk(tree);

    record = netsnmp_btree_find(tree, key_of(256));
    assert(record && record->value == 256);
    assert(netsnmp_btree_remove(tree, record->key) == 1);
    assert(netsnmp_btree_remove(tree, key_of(256)) == 0);
    assert(!netsnmp_btree_find(tree, key_of(256)));
    record = netsnmp_btree_seek(tree, key_of(255), NULL);
    assert(record && record->value == 258);
    assert(!netsnmp_btree_seek(tree, key_of(2 * RECORDS), NULL));

    netsnmp_btree_free(tree);
    netsnmp_btree_free(NULL);
    return 0;
}
