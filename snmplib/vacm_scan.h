/* Searches in VACM's tables.  As in the rows, each name and subtree begins with its length. */
#ifndef VACM_SCAN_H
#define VACM_SCAN_H

/* Like vacm_scanGroupInit() and its kin, but from the first row whose index is not less. */
NETSNMP_IMPORT void vacm_scanGroupAt(int securityModel, const char *securityName);
NETSNMP_IMPORT void vacm_scanAccessAt(const char *groupName, const char *contextPrefix);
NETSNMP_IMPORT void vacm_scanViewAt(const char *viewName, const oid *subtree, size_t subtreeLen);

/* The group's first row after "last", which may be NULL, whose prefix begins the context. */
NETSNMP_IMPORT struct vacm_accessEntry *vacm_nextAccessFor(struct vacm_accessEntry *last,
                                                           const char *group, const char *context);

/* It changes with the access table. Whoever changes a row in place says so. */
NETSNMP_IMPORT unsigned vacm_accessGeneration(void);
NETSNMP_IMPORT void vacm_accessMayChange(void);

/* Fills VACMSTRINGLEN bytes with the name after its length.  0 if no row can have that name. */
NETSNMP_STATIC_INLINE int
vacm_count_name(char *counted, const char *name)
{
    size_t          length = strlen(name);

    if (length > VACM_MAX_STRING)
        return 0;
    counted[0] = (char) length;
    memcpy(counted + 1, name, length + 1);
    return 1;
}

#endif                          /* VACM_SCAN_H */
