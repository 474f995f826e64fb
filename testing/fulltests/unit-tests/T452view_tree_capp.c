/* HEADER The tree of views answers as their list does, after any change */

#include "../support/counted_search.h"

int             netsnmp_view_subtree_check(struct vacm_viewEntry *, const char *, oid *, size_t);

#define LONGEST 10

static struct vacm_viewEntry *head;

static size_t
random_oid(oid *name)
{
    size_t          i, length = below(2) ? below(4) : below(LONGEST + 1);

    for (i = 0; i < length; i++)
        name[i] = i < 3 || i > 7 ? below(3) : 1;
    return length;
}

static void
fill(struct vacm_viewEntry *vp)
{
    if (vp && below(2))
        vp->viewType = below(20) ? 1 + (int) below(2) : 0;
    if (vp && below(2)) {
        vp->viewMaskLen = below(3);
        vp->viewMask[0] = below(256) | below(255);
        vp->viewMask[1] = below(256);
    }
}

static void
change(const char *view, oid *name, size_t length)
{
    struct vacm_viewEntry *vp, copy;
    unsigned        steps = below(20);

    if (below(2)) {
        fill(vacm_createViewEntry(view, name, length));
    } else if (below(2)) {
        fill(vacm_getViewEntry(view, name, length, VACM_MODE_IGNORE_MASK));
    } else {
        vacm_scanViewInit();
        while ((vp = vacm_scanViewNext()) && steps--)
            continue;
        if (vp && below(2)) {
            copy = *vp;
            vacm_destroyViewEntry(copy.viewName + 1, copy.viewSubtree, copy.viewSubtreeLen);
        } else {
            fill(vp);
        }
    }
    if (below(2) || !head)
        return;
    /* Another row is handed out before the next lookup. */
    vacm_scanViewInit();
    vacm_scanViewNext();
}

int
main(void)
{
    oid             name[LONGEST];
    char            view[16];
    int             verdicts[VACM_SUBTREE_UNKNOWN + 1] = { 0 };
    int             step, mode, wrong = 0;

    for (step = 1; step <= 100000; step++) {
        size_t          length = random_oid(name);
        struct vacm_viewEntry *found[2];
        int             verdict;

        if (step == 1 || below(8) == 0)
            random_name(view, 1);
        if (below(4) == 0)
            change(view, name, length);
        length = random_oid(name);
        verdict = vacm_checkSubtree(view, name, length);
        for (mode = VACM_MODE_FIND; mode <= VACM_MODE_IGNORE_MASK; mode++)
            found[mode] = vacm_getViewEntry(view, name, length, mode);

        vacm_scanViewInit();
        head = vacm_scanViewNext();
        wrong += verdict != netsnmp_view_subtree_check(head, view, name, length);
        for (mode = VACM_MODE_FIND; mode <= VACM_MODE_IGNORE_MASK; mode++)
            wrong += found[mode] != netsnmp_view_get(head, view, name, length, mode);
        verdicts[verdict]++;
        if (step % 400 == 0) {
            vacm_destroyAllViewEntries();
            head = NULL;
        }
    }
    OKF(wrong == 0, ("%d wrong answers", wrong));
    OK(verdicts[VACM_SUCCESS] > 5000 && verdicts[VACM_NOTINVIEW] > 5000 &&
       verdicts[VACM_SUBTREE_UNKNOWN] > 5000, "each verdict was met often");

    for (name[0] = 0; name[0] < MANY; name[0]++)
        vacm_createViewEntry("many", name, 1)->viewType = SNMP_VIEW_INCLUDED;
    name[0]--;
    comparisons = 0;
    OK(vacm_checkSubtree("many", name, 1) == VACM_SUCCESS, "the last row is found");
    CHECK_FEW_COMPARISONS("finding it", 10);
    vacm_destroyAllViewEntries();

    PLAN(__test_counter);
    return 0;
}
