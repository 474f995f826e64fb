/*
 * Requests to MIB-II's ipAddrTable and ipRouteTable, for cnetns tests. Both
 * are indexed by an IPv4 address and have the ifIndex in column 2.
 */
#ifndef NETNS_TABLE_H
#define NETNS_TABLE_H

#include "netns_test.h"
#include "mibII/ip.h"

#define COLUMN_LENGTH 10

enum request_kind { GETNEXT, GET };

/*
 * Ask for the ifIndex column with a dotted index, which may be empty, short or
 * too long. Returns "index=ifIndex" or "none", in a static buffer.
 */
static const char *
ask(FindVarMethod *method, oid table, u_char magic, enum request_kind kind,
    const char *index)
{
    static char     answer[64];
    oid             name[MAX_OID_LEN] = { 1, 3, 6, 1, 2, 1, 4, 0, 1, 2 };
    struct variable column;
    size_t          length = COLUMN_LENGTH, value_length;
    WriteMethod    *write_method;
    const u_char   *value;
    char           *end;
    long            if_index;

    name[7] = table;
    memset(&column, 0, sizeof(column));
    column.magic = magic;
    column.namelen = COLUMN_LENGTH;
    memcpy(column.name, name, COLUMN_LENGTH * sizeof(oid));
    for (; *index; index = end + (*end == '.'))
        name[length++] = strtoul(index, &end, 10);

    value = method(&column, name, &length, kind == GET, &value_length,
                   &write_method);
    if (!value)
        return "none";
    memcpy(&if_index, value, sizeof(if_index));
    snprintf(answer, sizeof(answer), "%d.%d.%d.%d=%ld", (int) name[10],
             (int) name[11], (int) name[12], (int) name[13], if_index);
    return answer;
}

static void
expect(const char *answer, const char *expected, const char *why)
{
    OKF(strcmp(answer, expected) == 0,
        ("%s: %s, expected %s", why, answer, expected));
}

#endif /* NETNS_TABLE_H */
