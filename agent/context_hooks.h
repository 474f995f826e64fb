/* How a module serves any number of contexts that have no registrations of their own. */
#ifndef AGENT_CONTEXT_HOOKS_H
#define AGENT_CONTEXT_HOOKS_H

#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

extern struct netsnmp_context_hooks {
    /* Names the context whose registrations serve one that has none, or gives NULL. */
    const char     *(*stand_in)(const char *context);
    /* With that: takes the place of vacm_getAccessEntry() for such a context. */
    struct vacm_accessEntry *(*access)(const char *group, const char *context, int model,
                                       int level);
    /* If set, a line with the context * also makes a row for exactly "*". */
    int             star_has_row;
    /* Is shown each transport on which the agent is about to take requests. */
    void            (*listens)(const netsnmp_transport *transport);
    /* VACM leaves here the group that it last found, for the caller of check_access(). */
    const char     *checked_group;

    /* While set, these take each new sink or notification from the agent, and must free it. */
    int             (*take_sink)(void *taker, netsnmp_session *sink, int pdu_type);
    int             (*take_trap)(void *taker, netsnmp_pdu *v1, netsnmp_pdu *v2);
    void           *sink_taker, *trap_taker;
} netsnmp_context_hooks;

/* Whether the name is the hooks' to answer for, even if they know no such context. */
NETSNMP_STATIC_INLINE int
netsnmp_context_may_stand_in(const char *context)
{
    return netsnmp_context_hooks.stand_in && context && *context &&
        !netsnmp_subtree_find_first(context);
}

NETSNMP_STATIC_INLINE const char *
netsnmp_serving_context(const char *context)
{
    const char     *stand_in =
        netsnmp_context_may_stand_in(context) ? netsnmp_context_hooks.stand_in(context) : NULL;

    return stand_in ? stand_in : context;
}

/* The length of a directive's CONTEXT, less the star that makes it a prefix. */
NETSNMP_STATIC_INLINE size_t
netsnmp_context_stem(const char *word)
{
    size_t          length = strlen(word);

    return length - (length && word[length - 1] == '*');
}

NETSNMP_STATIC_INLINE int
netsnmp_context_matches(const char *word, const char *context)
{
    size_t          stem = netsnmp_context_stem(word);

    return strncmp(word, context, stem) == 0 && (word[stem] || !context[stem]);
}

#endif                          /* AGENT_CONTEXT_HOOKS_H */
