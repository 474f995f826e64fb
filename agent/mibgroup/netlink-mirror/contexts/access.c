#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../snmplib/vacm_scan.h"
#include "context_hooks.h"

#include "access.h"

#define ANY_CONTEXT "*"
/* What rouser and rocommunity write for a view that they do not grant. */
#define NO_VIEW "none"

typedef struct vacm_accessEntry access_row;

/* A row's names begin with their length. */
#define TEXT(name) ((name) + 1)

static access_row *
first_row(void)
{
    vacm_scanAccessInit();
    return vacm_scanAccessNext();
}

static int
is_for_any(const access_row *row)
{
    return strcmp(TEXT(row->contextPrefix), ANY_CONTEXT) == 0;
}

static int
names_a_context(const access_row *row)
{
    return row->status == RS_ACTIVE && *TEXT(row->contextPrefix);
}

/* 0 if the row is not for the context.  Else the higher, the better, as RFC 3415 orders them. */
static int
rank(const access_row *row, const char *context)
{
    const char     *prefix = TEXT(row->contextPrefix);
    size_t          length = is_for_any(row) ? 0 : strlen(prefix);
    int             is_exact = length && row->contextMatch == CONTEXT_MATCH_EXACT;

    if (!names_a_context(row) || strncmp(prefix, context, length + is_exact) != 0)
        return 0;
    return 1 << 16 | (row->securityModel != SNMP_SEC_MODEL_ANY) << 15 | is_exact << 14 |
        (int) length << 2 | (row->securityLevel & 3);
}

static access_row *
first_row_of(const char *group)
{
    char            name[VACMSTRINGLEN];
    access_row     *row;

    if (!vacm_count_name(name, group))
        return NULL;
    vacm_scanAccessAt(name, "");
    row = vacm_scanAccessNext();
    return row && strcmp(row->groupName, name) == 0 ? row : NULL;
}

static access_row *
best_row(const netsnmp_mirror_principal *who, const char *context)
{
    const char     *names[] = { context, ANY_CONTEXT };
    char            name[VACMSTRINGLEN];
    access_row     *row, *best = NULL;
    int             best_rank = 0, row_rank;
    size_t          i;

    for (i = 0; who->rows && i < sizeof(names) / sizeof(*names); i++) {
        name[0] = (char) strnlen(names[i], VACM_MAX_STRING);
        strlcpy(TEXT(name), names[i], VACM_MAX_STRING + 1);
        for (row = NULL; (row = vacm_nextAccessFor(row, who->rows->groupName, name));) {
            if ((row->securityModel != who->model && row->securityModel != SNMP_SEC_MODEL_ANY) ||
                row->securityLevel > who->level)
                continue;
            row_rank = rank(row, context);
            if (row_rank > best_rank) {
                best = row;
                best_rank = row_rank;
            }
        }
    }
    return best;
}

access_row     *
netsnmp_mirror_access_row(const char *group, const char *context, int model, int level)
{
    const netsnmp_mirror_principal who = { first_row_of(group), model, level, 0 };

    return best_row(&who, context);
}

void
netsnmp_mirror_principal_of(netsnmp_mirror_principal *who, const netsnmp_pdu *pdu)
{
    *who = (netsnmp_mirror_principal) { NULL, pdu->securityModel, pdu->securityLevel, 0 };
    netsnmp_context_hooks.checked_group = NULL;
    if (check_access(NETSNMP_REMOVE_CONST(netsnmp_pdu *, pdu)) != 0)
        return;
    if (netsnmp_context_hooks.checked_group)
        who->rows = first_row_of(netsnmp_context_hooks.checked_group);
    else
        who->is_unchecked = 1;
}

int
netsnmp_mirror_principal_may(const netsnmp_mirror_principal *who, int view_type,
                             const char *context)
{
    const access_row *row = best_row(who, context);

    return who->is_unchecked ||
        (row && *row->views[view_type] && strcmp(row->views[view_type], NO_VIEW) != 0);
}

int
netsnmp_mirror_any_context_is_open(void)
{
    const access_row *row;

    for (row = first_row(); row; row = row->next)
        if (names_a_context(row) && (row->contextMatch == CONTEXT_MATCH_PREFIX ||
                                     !netsnmp_subtree_find_first(TEXT(row->contextPrefix))))
            return 1;
    return 0;
}

void
netsnmp_mirror_drop_star_rows(void)
{
    access_row     *row, *next;

    for (row = first_row(); row; row = next) {
        next = row->next;
        if (is_for_any(row) && row->contextMatch == CONTEXT_MATCH_EXACT &&
            row->storageType == ST_PERMANENT)
            vacm_destroyAccessEntry(TEXT(row->groupName), ANY_CONTEXT, row->securityModel,
                                    row->securityLevel);
    }
}
