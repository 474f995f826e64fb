/* HEADER VACM's groups and access rows are found without trying each */

#include "../support/counted_search.h"

struct vacm_accessEntry *_vacm_choose_best(struct vacm_accessEntry *, struct vacm_accessEntry *);

static struct vacm_groupEntry *
scanned_group(int model, const char *name)
{
    struct vacm_groupEntry *gp;

    vacm_scanGroupInit();
    while ((gp = vacm_scanGroupNext()))
        if ((gp->securityModel == model || !gp->securityModel) &&
            !strcmp(gp->securityName + 1, name))
            break;
    return gp;
}

static struct vacm_accessEntry *
scanned_access(const char *group, const char *context, int model, int level)
{
    struct vacm_accessEntry *ap, *best = NULL;

    vacm_scanAccessInit();
    while ((ap = vacm_scanAccessNext()))
        if ((ap->securityModel == model || !ap->securityModel) && ap->securityLevel <= level &&
            !strcmp(ap->groupName + 1, group) &&
            !strncmp(ap->contextPrefix + 1, context,
                     ap->contextPrefix[0] + (ap->contextMatch == CONTEXT_MATCH_EXACT)))
            best = _vacm_choose_best(best, ap);
    return best;
}

/* Rows with one index stay in the order in which they were made, which bitMask holds here. */
static int
count_misplaced(void)
{
    const struct vacm_groupEntry *gp;
    const struct vacm_accessEntry *ap;
    int             order, misplaced = 0;

    vacm_scanGroupInit();
    for (gp = vacm_scanGroupNext(); gp && gp->next; gp = gp->next) {
        if (!(order = gp->securityModel - gp->next->securityModel))
            order = strcmp(gp->securityName, gp->next->securityName);
        misplaced += order ? order > 0 : gp->bitMask > gp->next->bitMask;
    }
    vacm_scanAccessInit();
    for (ap = vacm_scanAccessNext(); ap && ap->next; ap = ap->next) {
        if (!(order = strcmp(ap->groupName, ap->next->groupName)) &&
            !(order = strcmp(ap->contextPrefix, ap->next->contextPrefix)) &&
            !(order = ap->securityModel - ap->next->securityModel))
            order = ap->securityLevel - ap->next->securityLevel;
        misplaced += order ? order > 0 : ap->bitMask > ap->next->bitMask;
    }
    return misplaced;
}

int
main(void)
{
    struct vacm_accessEntry *ap;
    char            name[16], context[16];
    int             step, wrong = 0, found = 0;

    for (step = 1; step <= 40000; step++) {
        int             model = (int) below(4), level = 1 + (int) below(3);

        random_name(name, 1 + step / 400 % 2);
        random_name(context, 4);
        switch (below(8)) {
        case 0:
            vacm_createGroupEntry(model, name)->bitMask = step;
            /* FALL THROUGH */
        case 1:
            ap = vacm_createAccessEntry(name, context, model, level);
            ap->contextMatch = 1 + (int) below(2);
            ap->bitMask = step;
            break;
        case 2:
            vacm_destroyGroupEntry(model, name);
            vacm_destroyAccessEntry(name, context, model, level);
            break;
        default:
            ap = scanned_access(name, context, model, level);
            wrong += vacm_getAccessEntry(name, context, model, level) != ap;
            wrong += vacm_getGroupEntry(model, name) != scanned_group(model, name);
            found += ap != NULL;
        }
        if (step % 400 == 0) {
            wrong += count_misplaced();
            vacm_destroyAllGroupEntries();
            vacm_destroyAllAccessEntries();
        }
    }
    OKF(wrong == 0 && found > 2000, ("%d wrong answers, and %d grants", wrong, found));

    comparisons = 0;
    for (step = 0; step < MANY; step++) {
        snprintf(name, sizeof(name), "n%d", step);
        vacm_createGroupEntry(SNMP_SEC_MODEL_USM, name);
        vacm_createAccessEntry(name, "", 0, 1)->contextMatch = CONTEXT_MATCH_EXACT;
        vacm_createAccessEntry("all", name, 0, 1)->contextMatch = CONTEXT_MATCH_EXACT;
    }
    CHECK_FEW_COMPARISONS("making each row", MANY * 200UL);
    comparisons = 0;
    OK(vacm_getGroupEntry(SNMP_SEC_MODEL_USM, name) && vacm_getAccessEntry(name, "", 3, 1) &&
       vacm_getAccessEntry("all", name, 3, 1), "the last rows are found");
    CHECK_FEW_COMPARISONS("finding them", 400);
    vacm_destroyAllGroupEntries();
    vacm_destroyAllAccessEntries();

    PLAN(__test_counter);
    return 0;
}
