/* The rows of vacmAccessTable as rows, where vacm_getAccessEntry() decides a request. */
#ifndef VACM_ACCESS_ROW_H
#define VACM_ACCESS_ROW_H

#include <net-snmp/library/snmp-tc.h>

#include "vacm_scan.h"

#define VACM_IS_SUSPENDED(row) \
    ((row)->status == RS_NOTINSERVICE || (row)->status == RS_NOTREADY)

/* The row with just this index, and with this vacmAccessContextMatch unless that is 0. */
NETSNMP_STATIC_INLINE struct vacm_accessEntry *
vacm_access_row(const char *group, const char *context, int model, int level, int match)
{
    struct vacm_accessEntry *row;
    char            group_key[VACMSTRINGLEN], context_key[VACMSTRINGLEN];

    if (!vacm_count_name(group_key, group) || !vacm_count_name(context_key, context))
        return NULL;
    vacm_scanAccessAt(group_key, context_key);
    for (row = vacm_scanAccessNext(); row && strcmp(row->groupName, group_key) == 0 &&
         strcmp(row->contextPrefix, context_key) == 0; row = row->next)
        if (row->securityModel == model && row->securityLevel == level &&
            (!match || row->contextMatch == match))
            return row;
    return NULL;
}

#endif                          /* VACM_ACCESS_ROW_H */
