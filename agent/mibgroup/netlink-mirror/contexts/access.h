/*
 * Who may open a namespace or VRF.  The rows are VACM's, but one with an empty prefix
 * was written for the host, and opens none of ours.  A row for the context "*" opens all.
 */
#ifndef NETSNMP_MIRROR_CONTEXT_ACCESS_H
#define NETSNMP_MIRROR_CONTEXT_ACCESS_H

#pragma GCC visibility push(hidden)

/* Who has sent a request to the default context.  Valid until VACM's tables change. */
typedef struct netsnmp_mirror_principal {
    struct vacm_accessEntry *rows;      /* the first of its group's, or NULL */
    int             model, level;
    int             is_unchecked;       /* the request is one that VACM does not judge */
} netsnmp_mirror_principal;

/* As vacm_getAccessEntry(). */
struct vacm_accessEntry *netsnmp_mirror_access_row(const char *group, const char *context,
                                                   int model, int level);

void            netsnmp_mirror_principal_of(netsnmp_mirror_principal *who, const netsnmp_pdu *pdu);
/* Whether it has a view of that type, such as VACM_VIEW_READ, in the context. */
int             netsnmp_mirror_principal_may(const netsnmp_mirror_principal *who, int view_type,
                                             const char *context);

/* Whether any row could open a namespace or VRF. */
int             netsnmp_mirror_any_context_is_open(void);
/* Without contexts, vacmAccessTable does not show the second rows of lines with "*". */
void            netsnmp_mirror_drop_star_rows(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_ACCESS_H */
