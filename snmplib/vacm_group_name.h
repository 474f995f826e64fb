/* The names of the groups that rouser and its like make. */
#ifndef VACM_GROUP_NAME_H
#define VACM_GROUP_NAME_H

#include <ctype.h>

/* Whether the group has members, and this is not one of them. */
NETSNMP_STATIC_INLINE int
vacm_group_is_foreign(const char *group, const char *secname, int is_community)
{
    const struct vacm_groupEntry *gp;
    int             has_members = 0;

    vacm_scanGroupInit();
    for (gp = vacm_scanGroupNext(); gp; gp = gp->next) {
        if (strcmp(gp->groupName, group) != 0)
            continue;
        if (strcmp(gp->securityName + 1, secname) == 0 &&
            is_community == (gp->securityModel == SNMP_SEC_MODEL_SNMPv1 ||
                             gp->securityModel == SNMP_SEC_MODEL_SNMPv2c))
            return 0;
        has_members = 1;
    }
    return has_members;
}

/*
 * Fills VACMSTRINGLEN bytes with "grp" and the security name, as far as a group's name
 * can hold that.  If others have that group, a hash of the whole name takes the place
 * of its end.
 */
NETSNMP_STATIC_INLINE void
vacm_own_group_name(char *group, const char *secname, int is_community)
{
    const size_t    hash_length = strlen("-01234567");
    uint32_t        hash = 0;
    size_t          i, kept;

    snprintf(group, VACMSTRINGLEN, "grp%.28s", secname);
    for (i = 0; group[i]; i++)
        if (!isalnum((unsigned char) group[i]))
            group[i] = '_';
    kept = SNMP_MIN(i, VACM_MAX_STRING - hash_length);
    for (i = 0; secname[i]; i++)
        hash = hash * 257 + (unsigned char) secname[i];
    while (vacm_group_is_foreign(group, secname, is_community))
        snprintf(group + kept, hash_length + 1, "-%08x", (unsigned) hash++);
}

#endif                          /* VACM_GROUP_NAME_H */
