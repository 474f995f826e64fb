/* A part of vacm.c: binary search in its three lists, each of which is sorted by its index. */
#ifndef VACM_INDEX_H
#define VACM_INDEX_H

#include "list_index.h"
#include "vacm_scan.h"

static list_index groupIndex = LIST_INDEX_OF(struct vacm_groupEntry);
static list_index accessIndex = LIST_INDEX_OF(struct vacm_accessEntry);
static list_index viewIndex = LIST_INDEX_OF(struct vacm_viewEntry);
static unsigned accessGeneration;

/* Each list uses the members that make its index. */
struct vacm_key {
    int             model;
    const char     *name, *context;
    const oid      *subtree;
    size_t          subtree_len;
};

static int
group_is_before(const void *row, const void *wanted)
{
    const struct vacm_groupEntry *gp = (const struct vacm_groupEntry *) row;
    const struct vacm_key *key = (const struct vacm_key *) wanted;

    if (gp->securityModel != key->model)
        return gp->securityModel < key->model;
    return strcmp(gp->securityName, key->name) < 0;
}

static int
access_is_before(const void *row, const void *wanted)
{
    const struct vacm_accessEntry *ap = (const struct vacm_accessEntry *) row;
    const struct vacm_key *key = (const struct vacm_key *) wanted;
    int             order = strcmp(ap->groupName, key->name);

    return (order ? order : strcmp(ap->contextPrefix, key->context)) < 0;
}

static int
view_is_before(const void *row, const void *wanted)
{
    const struct vacm_viewEntry *vp = (const struct vacm_viewEntry *) row;
    const struct vacm_key *key = (const struct vacm_key *) wanted;
    int             order = strcmp(vp->viewName, key->name);

    return (order ? order : snmp_oid_compare(vp->viewSubtree, vp->viewSubtreeLen,
                                             key->subtree, key->subtree_len)) < 0;
}

static struct vacm_groupEntry *
group_before(int model, const char *name)
{
    const struct vacm_key key = { model, name, NULL, NULL, 0 };

    return (struct vacm_groupEntry *)
        list_index_last_before(&groupIndex, groupList, group_is_before, &key);
}

static struct vacm_accessEntry *
access_before(const char *group, const char *context)
{
    const struct vacm_key key = { 0, group, context, NULL, 0 };

    return (struct vacm_accessEntry *)
        list_index_last_before(&accessIndex, accessList, access_is_before, &key);
}

static struct vacm_viewEntry *
view_before(const char *name, const oid *subtree, size_t subtree_len)
{
    const struct vacm_key key = { 0, name, NULL, subtree, subtree_len };

    return (struct vacm_viewEntry *)
        list_index_last_before(&viewIndex, viewList, view_is_before, &key);
}

#define VACM_AFTER(row, head) ((row) ? (row)->next : (head))

void
vacm_scanGroupAt(int securityModel, const char *securityName)
{
    struct vacm_groupEntry *last = group_before(securityModel, securityName);

    groupScanPtr = VACM_AFTER(last, groupList);
}

void
vacm_scanAccessAt(const char *groupName, const char *contextPrefix)
{
    struct vacm_accessEntry *last = access_before(groupName, contextPrefix);

    accessScanPtr = VACM_AFTER(last, accessList);
}

void
vacm_scanViewAt(const char *viewName, const oid *subtree, size_t subtreeLen)
{
    struct vacm_viewEntry *last = view_before(viewName, subtree, subtreeLen);

    viewScanPtr = VACM_AFTER(last, viewList);
}

unsigned
vacm_accessGeneration(void)
{
    return accessGeneration;
}

void
vacm_accessMayChange(void)
{
    accessGeneration++;
}

/* The first row of just this model and name. */
static struct vacm_groupEntry *
group_row(int model, const char *name)
{
    struct vacm_groupEntry *gp;

    if (!groupList || groupList->securityModel > model)
        return NULL;
    gp = group_before(model, name);
    gp = VACM_AFTER(gp, groupList);
    return gp && gp->securityModel == model && !strcmp(gp->securityName, name) ? gp : NULL;
}

struct vacm_accessEntry *
vacm_nextAccessFor(struct vacm_accessEntry *last, const char *group, const char *context)
{
    struct vacm_accessEntry *ap;
    char            stem[VACMSTRINGLEN];
    int             length, order;

    if (!last)
        last = access_before(group, "");
    while ((ap = VACM_AFTER(last, accessList)) && !strcmp(ap->groupName, group) &&
           (length = (u_char) ap->contextPrefix[0]) <= context[0]) {
        order = memcmp(ap->contextPrefix + 1, context + 1, length);
        if (order == 0)
            return ap;
        /* Shorter prefixes come first. */
        if (order > 0 && ++length > context[0])
            break;
        stem[0] = (char) length;
        memcpy(stem + 1, context + 1, length);
        stem[length + 1] = '\0';
        last = access_before(group, stem);
    }
    return NULL;
}

/* The link that leads to the first row whose index is not less.  These have no length in front. */
static struct vacm_viewEntry **
view_link(const char *name, const oid *subtree, size_t length)
{
    char            counted_name[VACMSTRINGLEN];
    oid             counted[MAX_OID_LEN + 1];
    struct vacm_viewEntry *last;

    if (!vacm_count_name(counted_name, name) || length > MAX_OID_LEN)
        return &viewList;
    counted[0] = length;
    if (length)
        memcpy(counted + 1, subtree, length * sizeof(oid));
    last = view_before(counted_name, counted, length + 1);
    return last ? &last->next : &viewList;
}

/* As VACM_MODE_IGNORE_MASK: the first of the view's longest subtrees that hold the OID. */
static struct vacm_viewEntry *
view_row_ignoring_masks(const char *name, const oid *subtree, size_t length)
{
    for (length = SNMP_MIN(length, MAX_OID_LEN) + 1; length-- > 0;) {
        struct vacm_viewEntry *vp = *view_link(name, subtree, length);

        if (vp && !strcmp(vp->viewName + 1, name) &&
            !snmp_oid_compare(vp->viewSubtree + 1, vp->viewSubtreeLen - 1, subtree, length))
            return vp;
    }
    return NULL;
}

#endif                          /* VACM_INDEX_H */
