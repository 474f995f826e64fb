/* The rows of vacmAccessTable as rows, where vacm_getAccessEntry() decides a request. */
#ifndef VACM_ACCESS_ROW_H
#define VACM_ACCESS_ROW_H

#include <net-snmp/library/snmp-tc.h>

#define VACM_IS_SUSPENDED(row) \
    ((row)->status == RS_NOTINSERVICE || (row)->status == RS_NOTREADY)

/* The row with just this index, and with this vacmAccessContextMatch unless that is 0. */
NETSNMP_STATIC_INLINE struct vacm_accessEntry *
vacm_access_row(const char *group, const char *context, int model, int level, int match)
{
    struct vacm_accessEntry *row;

    vacm_scanAccessInit();
    for (row = vacm_scanAccessNext(); row; row = row->next)
        if (row->securityModel == model && row->securityLevel == level &&
            (!match || row->contextMatch == match) &&
            strcmp(row->groupName + 1, group) == 0 &&
            strcmp(row->contextPrefix + 1, context) == 0)
            break;
    return row;
}

#endif                          /* VACM_ACCESS_ROW_H */
