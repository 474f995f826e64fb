/*
 * A B+-tree of fixed-size inline records; see btree.h for the interface.
 *
 * Every node is a sorted array of entries.  A leaf's entries are the records.
 * A branch's entries are a key and a child that holds nothing below that key;
 * the key of a branch's first entry is not kept up to date.
 *
 * Memory is the point.  A full node splits only when neither sibling can take
 * some of its entries, which leaves sorted loads with full leaves and others
 * at least two thirds full.  A node is dissolved as soon as its siblings can
 * hold its entries with some room to spare.
 */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <net-snmp/library/btree.h>

#define NODE_BYTES      2048
#define NODE_HEADER     16      /* keeps malloc()'s alignment */
#define MIN_CAPACITY    8
#define MAX_RECORD_SIZE 65536
#define MAX_LEVELS      64      /* every branch has two children or more */

typedef struct netsnmp_btree_node_s {
    struct netsnmp_btree_node_s *next;  /* on the same level */
    size_t          count;
} node;

typedef struct {
    size_t          entry_size;
    size_t          capacity;
} layout;

struct netsnmp_btree_s {
    node           *root;       /* NULL when empty */
    node           *recent;     /* the leaf last searched, or NULL */
    size_t          recent_index;       /* where in it; only a guess */
    size_t          size;
    size_t          key_size;
    layout          leaf;
    layout          branch;
    int             top;        /* the root's level; leaves are level 0 */
    size_t          small_root; /* its capacity, while below a leaf's; else 0 */
    unsigned char   new_key[];  /* the key being inserted */
};

/* One level of the way from the root to a record. */
typedef struct {
    node           *node;
    size_t          index;
} step;

/*
 * Keys and nodes
 */

/* Compilers turn these into one load and, where needed, a byte swap. */
static inline uint32_t
big_endian_32(const unsigned char *p)
{
    return (uint32_t) p[0] << 24 | (uint32_t) p[1] << 16 |
        (uint32_t) p[2] << 8 | p[3];
}

static inline uint64_t
big_endian_64(const unsigned char *p)
{
    return (uint64_t) big_endian_32(p) << 32 | big_endian_32(p + 4);
}

/* memcmp(a, b, size) < 0.  The last word may overlap the one before it. */
static inline int
key_less(const unsigned char *a, const unsigned char *b, size_t size)
{
    size_t          i;

    if (size >= 8) {
        for (i = 0; i + 8 < size; i += 8)
            if (big_endian_64(a + i) != big_endian_64(b + i))
                return big_endian_64(a + i) < big_endian_64(b + i);
        return big_endian_64(a + size - 8) < big_endian_64(b + size - 8);
    }
    if (size >= 4) {
        if (big_endian_32(a) != big_endian_32(b))
            return big_endian_32(a) < big_endian_32(b);
        return big_endian_32(a + size - 4) < big_endian_32(b + size - 4);
    }
    return memcmp(a, b, size) < 0;
}

static layout
make_layout(size_t entry_size)
{
    layout          shape;

    shape.entry_size = entry_size;
    shape.capacity = (NODE_BYTES - NODE_HEADER) / entry_size;
    if (shape.capacity < MIN_CAPACITY)
        shape.capacity = MIN_CAPACITY;
    return shape;
}

static inline const layout *
layout_at(const netsnmp_btree *tree, int level)
{
    return level ? &tree->branch : &tree->leaf;
}

static inline unsigned char *
entry(node *n, size_t index, size_t entry_size)
{
    return (unsigned char *) n + NODE_HEADER + index * entry_size;
}

/* The child pointer ends a branch's entry. */
static inline node **
child(const netsnmp_btree *tree, node *branch, size_t index)
{
    return (node **) (void *) entry(branch, index + 1,
                                    tree->branch.entry_size) - 1;
}

static node *
new_node(const layout *shape)
{
    node           *n;

    n = malloc(NODE_HEADER + shape->capacity * shape->entry_size);
    if (n) {
        n->next = NULL;
        n->count = 0;
    }
    return n;
}

static unsigned char *
open_entry(node *n, size_t index, size_t entry_size)
{
    unsigned char  *gap = entry(n, index, entry_size);

    memmove(gap + entry_size, gap, (n->count++ - index) * entry_size);
    return memset(gap, 0, entry_size);
}

static void
close_entry(node *n, size_t index, size_t entry_size)
{
    unsigned char  *gap = entry(n, index, entry_size);

    memmove(gap, gap + entry_size, (--n->count - index) * entry_size);
}

/*
 * Searching
 */

/* The index of the first record that is not below the key. */
static size_t
search_leaf(const netsnmp_btree *tree, node *leaf, const void *key)
{
    size_t          low = 0, high = leaf->count, middle;

    while (low < high) {
        middle = (low + high) / 2;
        if (key_less(entry(leaf, middle, tree->leaf.entry_size), key,
                     tree->key_size))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The index of the child that the key belongs to. */
static size_t
search_branch(const netsnmp_btree *tree, node *branch, const void *key)
{
    size_t          low = 1, high = branch->count, middle;

    while (low < high) {
        middle = (low + high) / 2;
        if (key_less(key, entry(branch, middle, tree->branch.entry_size),
                     tree->key_size))
            high = middle;
        else
            low = middle + 1;
    }
    return low - 1;
}

/* Fills path[0] to path[tree->top].  The tree must not be empty. */
static void
descend(const netsnmp_btree *tree, const void *key, step *path)
{
    node           *n = tree->root;
    int             level;

    for (level = tree->top; level > 0; level--) {
        path[level].node = n;
        path[level].index = search_branch(tree, n, key);
        n = *child(tree, n, path[level].index);
    }
    path[0].node = n;
    path[0].index = search_leaf(tree, n, key);
}

static int
leaf_spans(const netsnmp_btree *tree, node *leaf, const void *key)
{
    size_t          size = tree->leaf.entry_size;

    return !key_less(key, entry(leaf, 0, size), tree->key_size) &&
        (!leaf->next ||
         !key_less(entry(leaf, leaf->count - 1, size), key, tree->key_size));
}

/* Whether the key belongs just after a record, and before the leaf's end. */
static int
comes_after(const netsnmp_btree *tree, node *leaf, size_t index, const void *key)
{
    size_t          size = tree->leaf.entry_size;

    return index + 1 < leaf->count &&
        !key_less(entry(leaf, index + 1, size), key, tree->key_size) &&
        key_less(entry(leaf, index, size), key, tree->key_size);
}

/*
 * Where the key is or would go.  Walks and sorted loads stay in one leaf for
 * many calls, and skip the descent; a walk mostly skips the search too.  The
 * tree must not be empty.
 */
static step
locate(const netsnmp_btree *tree, const void *key)
{
    netsnmp_btree  *hints = (netsnmp_btree *) (uintptr_t) tree;
    step            path[MAX_LEVELS];

    if (tree->recent && comes_after(tree, tree->recent, tree->recent_index, key)) {
        path[0].node = tree->recent;
        path[0].index = tree->recent_index + 1;
    } else if (tree->recent && leaf_spans(tree, tree->recent, key)) {
        path[0].node = tree->recent;
        path[0].index = search_leaf(tree, tree->recent, key);
    } else {
        descend(tree, key, path);
        hints->recent = path[0].node;
    }
    hints->recent_index = path[0].index;
    return path[0];
}

/* The record at a key's place, if it has that key. */
static void *
match(const netsnmp_btree *tree, step place, const void *key)
{
    unsigned char  *record;

    if (place.index == place.node->count)
        return NULL;
    record = entry(place.node, place.index, tree->leaf.entry_size);
    return key_less(key, record, tree->key_size) ? NULL : record;
}

/*
 * Reshaping.  Each function works on the children of one parent; level is the
 * children's.
 */

/* Moves entries between children i and i + 1 until the first has count. */
static void
shift(netsnmp_btree *tree, int level, node *parent, size_t i, size_t count)
{
    size_t          size = layout_at(tree, level)->entry_size;
    unsigned char  *divider = entry(parent, i + 1, tree->branch.entry_size);
    node           *left = *child(tree, parent, i);
    node           *right = *child(tree, parent, i + 1);
    size_t          moved;

    if (level > 0)
        memcpy(entry(right, 0, size), divider, tree->key_size);
    if (count > left->count) {
        moved = count - left->count;
        right->count -= moved;
        memcpy(entry(left, left->count, size), entry(right, 0, size),
               moved * size);
        memmove(entry(right, 0, size), entry(right, moved, size),
                right->count * size);
    } else {
        moved = left->count - count;
        memmove(entry(right, moved, size), entry(right, 0, size),
                right->count * size);
        memcpy(entry(right, 0, size), entry(left, count, size), moved * size);
        right->count += moved;
    }
    left->count = count;
    memcpy(divider, entry(right, 0, size), tree->key_size);
}

static size_t
pair_count(const netsnmp_btree *tree, node *parent, size_t i)
{
    return (*child(tree, parent, i))->count +
        (*child(tree, parent, i + 1))->count;
}

static void
share(netsnmp_btree *tree, int level, node *parent, size_t i)
{
    shift(tree, level, parent, i, pair_count(tree, parent, i) / 2);
}

/* Gives half of child i to an empty node.  The parent must have room. */
static void
split(netsnmp_btree *tree, int level, node *parent, size_t i, node *right)
{
    node           *left = *child(tree, parent, i);

    open_entry(parent, i + 1, tree->branch.entry_size);
    *child(tree, parent, i + 1) = right;
    right->next = left->next;
    left->next = right;
    share(tree, level, parent, i);
}

/* Moves all of child i + 1 into child i. */
static void
merge(netsnmp_btree *tree, int level, node *parent, size_t i)
{
    node           *right = *child(tree, parent, i + 1);

    shift(tree, level, parent, i, pair_count(tree, parent, i));
    (*child(tree, parent, i))->next = right->next;
    close_entry(parent, i + 1, tree->branch.entry_size);
    free(right);
}

/* The free entries of child i, which need not exist; i - 1 may wrap. */
static size_t
room(const netsnmp_btree *tree, int level, node *parent, size_t i)
{
    if (i >= parent->count)
        return 0;
    return layout_at(tree, level)->capacity - (*child(tree, parent, i))->count;
}

static int
split_root(netsnmp_btree *tree)
{
    node           *root = new_node(&tree->branch);
    node           *right = new_node(layout_at(tree, tree->top));

    if (!root || !right) {
        free(root);
        free(right);
        return 0;
    }
    open_entry(root, 0, tree->branch.entry_size);
    *child(tree, root, 0) = tree->root;
    split(tree, tree->top, root, 0, right);
    tree->root = root;
    tree->top++;
    return 1;
}

/* Most trees hold a few records, so the first leaf starts small. */
static int
plant_root(netsnmp_btree *tree)
{
    layout          shape = tree->leaf;

    shape.capacity /= 4;
    tree->small_root = shape.capacity;
    tree->root = new_node(&shape);
    return tree->root != NULL;
}

static int
enlarge_root(netsnmp_btree *tree)
{
    node           *root = realloc(tree->root, NODE_HEADER +
                                   tree->leaf.capacity * tree->leaf.entry_size);

    if (!root)
        return 0;
    tree->root = root;
    tree->recent = NULL;
    tree->small_root = 0;
    return 1;
}

/*
 * Makes room in the full leaf on this path, or else in the ancestor that
 * stands in the way.  Each call leaves a valid tree, so running out of memory
 * (which returns 0) needs nothing undone.
 */
static int
make_room(netsnmp_btree *tree, const step *path)
{
    int             level;

    for (level = 0; level < tree->top; level++) {
        node           *parent = path[level + 1].node, *right;
        size_t          i = path[level + 1].index;

        /* Sharing two free entries leaves one on either side. */
        if (room(tree, level, parent, i - 1) >= 2) {
            share(tree, level, parent, i - 1);
            return 1;
        }
        if (room(tree, level, parent, i + 1) >= 2) {
            share(tree, level, parent, i);
            return 1;
        }
        if (parent->count < tree->branch.capacity) {
            right = new_node(layout_at(tree, level));
            if (right)
                split(tree, level, parent, i, right);
            return right != NULL;
        }
    }
    return split_root(tree);
}

/* Looks after child i, which lost an entry.  Returns 1 if a child went. */
static int
compact(netsnmp_btree *tree, int level, node *parent, size_t i)
{
    size_t          capacity = layout_at(tree, level)->capacity;
    size_t          count = (*child(tree, parent, i))->count;
    size_t          left = room(tree, level, parent, i - 1);
    size_t          right = room(tree, level, parent, i + 1);

    /* The margin keeps the next insert from undoing the merge. */
    if (count + capacity / 8 > left + right) {
        if (count < capacity / 4)
            share(tree, level, parent, i > 0 ? i - 1 : i);
        return 0;
    }
    if (count <= left) {
        merge(tree, level, parent, i - 1);
        return 1;
    }
    if (count > right)
        shift(tree, level, parent, i - 1, capacity);
    merge(tree, level, parent, i);
    return 1;
}

/*
 * The interface
 */

netsnmp_btree *
netsnmp_btree_create(size_t record_size, size_t key_size)
{
    netsnmp_btree  *tree;
    size_t          key_words;

    if (key_size == 0 || key_size > record_size ||
        record_size > MAX_RECORD_SIZE)
        return NULL;
    tree = calloc(1, sizeof(*tree) + key_size);
    if (!tree)
        return NULL;
    key_words = (key_size + sizeof(void *) - 1) / sizeof(void *);
    tree->key_size = key_size;
    tree->leaf = make_layout(record_size);
    tree->branch = make_layout((key_words + 1) * sizeof(void *));
    return tree;
}

void
netsnmp_btree_clear(netsnmp_btree *tree)
{
    node           *n, *below, *next;
    int             level = tree->top;

    for (n = tree->root; n; n = below, level--) {
        below = level > 0 ? *child(tree, n, 0) : NULL;
        for (; n; n = next) {
            next = n->next;
            free(n);
        }
    }
    tree->root = tree->recent = NULL;
    tree->size = 0;
    tree->top = 0;
}

void
netsnmp_btree_free(netsnmp_btree *tree)
{
    if (tree)
        netsnmp_btree_clear(tree);
    free(tree);
}

size_t
netsnmp_btree_size(const netsnmp_btree *tree)
{
    return tree->size;
}

void *
netsnmp_btree_find(const netsnmp_btree *tree, const void *key)
{
    return tree->root ? match(tree, locate(tree, key), key) : NULL;
}

void *
netsnmp_btree_insert(netsnmp_btree *tree, const void *key, int *created)
{
    step            path[MAX_LEVELS];
    void           *record;

    if (created)
        *created = 0;
    if (!tree->root && !plant_root(tree))
        return NULL;
    path[0] = locate(tree, key);
    record = match(tree, path[0], key);
    if (record)
        return record;

    /* The key may be part of a record that is about to move. */
    key = memcpy(tree->new_key, key, tree->key_size);
    if (tree->small_root && tree->small_root == tree->size) {
        if (!enlarge_root(tree))
            return NULL;
        descend(tree, key, path);
    }
    if (path[0].node->count == tree->leaf.capacity)
        descend(tree, key, path);
    while (path[0].node->count == tree->leaf.capacity) {
        if (!make_room(tree, path))
            return NULL;
        descend(tree, key, path);
    }
    record = open_entry(path[0].node, path[0].index, tree->leaf.entry_size);
    tree->recent = path[0].node;
    tree->size++;
    if (created)
        *created = 1;
    return memcpy(record, key, tree->key_size);
}

void *
netsnmp_btree_put(netsnmp_btree *tree, const void *record)
{
    void           *kept = netsnmp_btree_insert(tree, record, NULL);

    return kept ? memcpy(kept, record, tree->leaf.entry_size) : NULL;
}

int
netsnmp_btree_remove(netsnmp_btree *tree, const void *key)
{
    step            path[MAX_LEVELS];
    node           *root = tree->root;
    int             level;

    if (!root)
        return 0;
    descend(tree, key, path);
    if (!match(tree, path[0], key))
        return 0;
    close_entry(path[0].node, path[0].index, tree->leaf.entry_size);
    tree->recent = NULL;
    tree->size--;

    for (level = 0; level < tree->top; level++)
        if (!compact(tree, level, path[level + 1].node, path[level + 1].index))
            break;
    if (tree->size == 0) {
        tree->root = NULL;
        free(root);
    } else if (tree->top > 0 && root->count == 1) {
        tree->root = *child(tree, root, 0);
        tree->top--;
        free(root);
    }
    return 1;
}

static void *
cursor_record(netsnmp_btree_cursor *cursor)
{
    if (cursor->leaf && cursor->index == cursor->leaf->count) {
        cursor->leaf = cursor->leaf->next;
        cursor->index = 0;
    }
    if (!cursor->leaf)
        return NULL;
    return entry(cursor->leaf, cursor->index, cursor->record_size);
}

void *
netsnmp_btree_seek(const netsnmp_btree *tree, const void *key,
                   netsnmp_btree_cursor *cursor)
{
    netsnmp_btree_cursor unused;
    step            place = { tree->root, 0 };
    int             level;

    if (key && tree->root)
        place = locate(tree, key);
    else if (tree->root)
        for (level = tree->top; level > 0; level--)
            place.node = *child(tree, place.node, 0);
    if (!cursor)
        cursor = &unused;
    cursor->leaf = place.node;
    cursor->index = place.index;
    cursor->record_size = tree->leaf.entry_size;
    return cursor_record(cursor);
}

void *
netsnmp_btree_next(netsnmp_btree_cursor *cursor)
{
    cursor->index++;
    return cursor_record(cursor);
}
