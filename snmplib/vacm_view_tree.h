/*
 * A part of vacm.c: the views as one tree, so that a lookup follows its OID and tries no row.
 *
 * The path to a row is the bytes of its view's name and then its subtree, with a wildcard where
 * its mask has a zero.  The tree is built by the first lookup after a change.
 *
 * Callers write a row's mask and type themselves, once they have made it, scanned to it or found
 * it by its index.  The row that was last handed out in one of these ways is watched for that.
 */
#ifndef VACM_VIEW_TREE_H
#define VACM_VIEW_TREE_H

/* What some rows have for their type. */
struct view_types {
    enum { VIEW_NO_TYPE, VIEW_ONE_TYPE, VIEW_SEVERAL_TYPES } count;
    int             type;
};

struct view_node {
    oid             subid;
    struct view_node *children, *wildcard;
    size_t          child_count;
    /* Of the rows that end here, the one that decides, and its place in the list. */
    struct vacm_viewEntry *row;
    size_t          place;
    struct view_types longer;
};

struct view_match {
    const struct view_node *deciding;
    struct view_types longer;
    /* Any OID that begins with this many of its subidentifiers has the same match. */
    size_t          depth;
};

static struct {
    struct view_node root;
    int             is_built;
    /* The view of the last lookup, and its node if it has one. */
    char            name[VACMSTRINGLEN];
    const struct view_node *view;
    /* Its match, which the next value of a walk mostly shares, and the start of its OID. */
    struct view_match last;
    oid             start[MAX_OID_LEN];
    const struct vacm_viewEntry *watched;
    u_char          mask[VACMSTRINGLEN];
    size_t          mask_len;
    int             type;
} viewTree;

static void
view_node_free(struct view_node *node)
{
    while (node->child_count)
        view_node_free(&node->children[--node->child_count]);
    free(node->children);
    if (node->wildcard)
        view_node_free(node->wildcard);
    free(node->wildcard);
}

static void
view_tree_clear(void)
{
    view_node_free(&viewTree.root);
    memset(&viewTree, 0, sizeof(viewTree));
}

static int
view_watched_has_changed(void)
{
    const struct vacm_viewEntry *vp = viewTree.watched;

    return vp && (vp->viewType != viewTree.type || vp->viewMaskLen != viewTree.mask_len ||
                  memcmp(vp->viewMask, viewTree.mask, sizeof(viewTree.mask)) != 0);
}

static struct vacm_viewEntry *
view_watch(struct vacm_viewEntry *vp)
{
    if (!vp)
        return NULL;
    if (view_watched_has_changed())
        view_tree_clear();
    viewTree.watched = vp;
    viewTree.type = vp->viewType;
    viewTree.mask_len = vp->viewMaskLen;
    memcpy(viewTree.mask, vp->viewMask, sizeof(viewTree.mask));
    return vp;
}

static void
view_types_add(struct view_types *types, const struct view_types *more)
{
    if (types->count == VIEW_NO_TYPE || more->count == VIEW_SEVERAL_TYPES)
        *types = *more;
    else if (more->count == VIEW_ONE_TYPE && more->type != types->type)
        types->count = VIEW_SEVERAL_TYPES;
}

/* The longer subtree decides, then the greater, then the one that is first in the list. */
static int
view_outranks(const struct vacm_viewEntry *vp, size_t place, const struct view_node *other)
{
    int             order;

    if (!other || !other->row)
        return 1;
    if (vp->viewSubtreeLen != other->row->viewSubtreeLen)
        return vp->viewSubtreeLen > other->row->viewSubtreeLen;
    order = snmp_oid_compare(vp->viewSubtree, vp->viewSubtreeLen,
                             other->row->viewSubtree, other->row->viewSubtreeLen);
    return order ? order > 0 : place < other->place;
}

NETSNMP_STATIC_INLINE size_t
view_child_place(const struct view_node *node, oid subid)
{
    size_t          low = 0, high = node->child_count;

    while (low < high) {
        size_t          middle = (low + high) / 2;

        if (node->children[middle].subid < subid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

NETSNMP_STATIC_INLINE struct view_node *
view_child(const struct view_node *node, oid subid)
{
    size_t          place = node->child_count > 1 ? view_child_place(node, subid) : 0;

    return place < node->child_count && node->children[place].subid == subid ?
        &node->children[place] : NULL;
}

static struct view_node *
view_make_child(struct view_node *node, oid subid)
{
    size_t          place = view_child_place(node, subid), count = node->child_count;
    struct view_node *children = node->children;

    if (place < count && children[place].subid == subid)
        return &children[place];
    /* There is room for a power of two. */
    if ((count & (count - 1)) == 0) {
        children = (struct view_node *) realloc(children,
                                                (count ? 2 * count : 1) * sizeof(*children));
        if (!children)
            return NULL;
        node->children = children;
    }
    memmove(children + place + 1, children + place, (count - place) * sizeof(*children));
    memset(&children[place], 0, sizeof(*children));
    children[place].subid = subid;
    node->child_count++;
    return &children[place];
}

static int
view_tree_add(struct vacm_viewEntry *vp, size_t place)
{
    const struct view_types own = { VIEW_ONE_TYPE, vp->viewType };
    struct view_node *node = &viewTree.root;
    size_t          i;

    for (i = 0; node && i <= (u_char) vp->viewName[0]; i++)
        node = view_make_child(node, (u_char) vp->viewName[i]);
    for (i = 0; node && i + 1 < vp->viewSubtreeLen; i++) {
        view_types_add(&node->longer, &own);
        if (i / 8 >= vp->viewMaskLen || (vp->viewMask[i / 8] & (0x80 >> (i % 8)))) {
            node = view_make_child(node, vp->viewSubtree[i + 1]);
        } else {
            if (!node->wildcard)
                node->wildcard = (struct view_node *) calloc(1, sizeof(*node));
            node = node->wildcard;
        }
    }
    if (node && view_outranks(vp, place, node)) {
        node->row = vp;
        node->place = place;
    }
    return node != NULL;
}

static int
view_tree_build(void)
{
    struct vacm_viewEntry *vp;
    const struct vacm_viewEntry *watched = viewTree.watched;
    size_t          place = 0;

    view_tree_clear();
    for (vp = viewList; vp; vp = vp->next) {
        if (!view_tree_add(vp, place++)) {
            view_tree_clear();
            return 0;
        }
        if (vp == watched)
            view_watch(vp);
    }
    return viewTree.is_built = 1;
}

static void
view_follow(const struct view_node *node, const oid *name, size_t length, size_t depth,
            struct view_match *match)
{
    for (; node; node = view_child(node, name[depth++])) {
        if (node->row && view_outranks(node->row, node->place, match->deciding))
            match->deciding = node;
        if (node->longer.count == VIEW_NO_TYPE)
            return;
        match->depth = SNMP_MAX(match->depth, depth + 1);
        if (depth == length) {
            view_types_add(&match->longer, &node->longer);
            return;
        }
        if (node->wildcard)
            view_follow(node->wildcard, name, length, depth + 1, match);
    }
}

/* The row that decides an OID, and the types of the rows under it.  0 for lack of memory. */
static int
view_tree_match(const char *view, const oid *name, size_t length, struct view_match *match)
{
    size_t          i;

    if ((!viewTree.is_built || view_watched_has_changed()) && !view_tree_build())
        return 0;
    if (!viewTree.view || strcmp(viewTree.name + 1, view) != 0) {
        viewTree.last.depth = 0;
        viewTree.view = vacm_count_name(viewTree.name, view) ? &viewTree.root : NULL;
        for (i = 0; viewTree.view && i <= (u_char) viewTree.name[0]; i++)
            viewTree.view = view_child(viewTree.view, (u_char) viewTree.name[i]);
    }
    if (viewTree.last.depth && viewTree.last.depth <= length &&
        memcmp(viewTree.start, name, viewTree.last.depth * sizeof(oid)) == 0) {
        *match = viewTree.last;
        return 1;
    }
    memset(match, 0, sizeof(*match));
    view_follow(viewTree.view, name, length, 0, match);
    if (match->depth && match->depth <= length) {
        viewTree.last = *match;
        memcpy(viewTree.start, name, match->depth * sizeof(oid));
    }
    return 1;
}

/* As netsnmp_view_subtree_check() judges these rows. */
static int
view_subtree_verdict(const struct view_match *match)
{
    int             type = match->deciding ? match->deciding->row->viewType : SNMP_VIEW_EXCLUDED;

    if (match->longer.count == VIEW_SEVERAL_TYPES ||
        (match->longer.count == VIEW_ONE_TYPE && match->longer.type != type))
        return VACM_SUBTREE_UNKNOWN;
    return type == SNMP_VIEW_EXCLUDED ? VACM_NOTINVIEW : VACM_SUCCESS;
}

#endif                          /* VACM_VIEW_TREE_H */
