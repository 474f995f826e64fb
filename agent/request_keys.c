#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "request_keys.h"

/*
 * A module may keep a SET's state in variables that it shares with any other, since
 * SETs have never overlapped.  So all SETs touch this, unless a handler says otherwise.
 */
#define UNKNOWN_STATE 0

static const netsnmp_mib_handler *
owner_of(const netsnmp_handler_registration *reginfo)
{
    const netsnmp_mib_handler *handler = reginfo->handler;

    while (handler && !(handler->flags & MIB_HANDLER_OWN_STATE))
        handler = handler->next;
    return handler;
}

static size_t
hash_in(size_t hash, const char *text)
{
    while (text && *text)
        hash = (hash ^ (u_char) *text++) * 16777619U;
    return hash * 31 + 1;
}

/* Failing an owner, tables go together that share a cache, and columns that share a name. */
size_t
netsnmp_key_of(const netsnmp_subtree *subtree)
{
    const netsnmp_handler_registration *reginfo = subtree->reginfo;
    const netsnmp_mib_handler *handler = reginfo ? owner_of(reginfo) : NULL;

    if (!reginfo)
        return hash_in(0, subtree->label_a);
    if (!handler)
        for (handler = reginfo->handler; handler; handler = handler->next)
            if (handler->access_method == netsnmp_cache_helper_handler)
                break;
    return handler ? (size_t) handler->myvoid :
        hash_in(hash_in(0, reginfo->contextName), subtree->label_a);
}

static int
is_empty(const netsnmp_keys *keys)
{
    return !keys->count && !keys->has_all;
}

int
netsnmp_keys_have(const netsnmp_keys *keys, size_t key)
{
    int             i;

    for (i = 0; i < keys->count; i++)
        if (keys->list[i] == key)
            return 1;
    return keys->has_all;
}

int
netsnmp_keys_overlap(const netsnmp_keys *one, const netsnmp_keys *other)
{
    int             i;

    for (i = 0; i < one->count; i++)
        if (netsnmp_keys_have(other, one->list[i]))
            return 1;
    return one->has_all && !is_empty(other);
}

static void
append(netsnmp_keys *keys, size_t key)
{
    if (keys->count == keys->room && !keys->has_all) {
        int             room = keys->room * 2 + 4;
        size_t         *list = realloc(keys->list, room * sizeof(*list));

        keys->has_all = !list;
        if (list) {
            keys->list = list;
            keys->room = room;
        }
    }
    if (!keys->has_all)
        keys->list[keys->count++] = key;
}

void
netsnmp_keys_add(netsnmp_keys *keys, size_t key)
{
    if (!netsnmp_keys_have(keys, key))
        append(keys, key);
}

void
netsnmp_keys_add_all(netsnmp_keys *keys, const netsnmp_keys *others, const netsnmp_keys *filter)
{
    int             i;

    for (i = 0; i < others->count; i++)
        if (!filter || netsnmp_keys_have(filter, others->list[i]))
            netsnmp_keys_add(keys, others->list[i]);
    keys->has_all |= others->has_all;
}

void
netsnmp_keys_clear(netsnmp_keys *keys)
{
    free(keys->list);
    memset(keys, 0, sizeof(*keys));
}

void
netsnmp_keys_of_pass(netsnmp_keys *keys, const netsnmp_agent_session *asp)
{
    int             i;

    keys->count = keys->has_all = 0;
    for (i = 0; i <= asp->treecache_num; i++)
        append(keys, netsnmp_key_of(asp->treecache[i].subtree));
}

void
netsnmp_keys_add_read(netsnmp_keys *keys, const netsnmp_agent_session *asp)
{
    const netsnmp_variable_list *asked = asp->orig_pdu->variables;
    const netsnmp_subtree *subtree;
    int             i;

    for (i = 0; asked && i < asp->vbcount; i++, asked = asked->next_variable)
        for (subtree = asp->requests[i].subtree; subtree; subtree = subtree->prev) {
            netsnmp_keys_add(keys, netsnmp_key_of(subtree));
            if (snmp_oid_compare(subtree->start_a, subtree->start_len,
                                 asked->name, asked->name_length) <= 0)
                break;
        }
}

void
netsnmp_keys_add_set(netsnmp_keys *keys, const netsnmp_agent_session *asp)
{
    int             i;

    for (i = 0; i <= asp->treecache_num; i++) {
        const netsnmp_subtree *subtree = asp->treecache[i].subtree;

        if (!subtree->reginfo || !(subtree->reginfo->modes & HANDLER_CAN_SET))
            continue;
        netsnmp_keys_add(keys, netsnmp_key_of(subtree));
        if (!owner_of(subtree->reginfo))
            netsnmp_keys_add(keys, UNKNOWN_STATE);
    }
}
