#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "read/vrf.h"
#include "agent_values.h"
#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/stock/links.h"
#include "directory.h"

/* Longer than polls are apart, so that ifLastChange and its like can tell of a change. */
#define IDLE_TIME NETSNMP_MIRROR_SECONDS(900)
#define EXPIRY_PERIOD NETSNMP_MIRROR_SECONDS(60)
#define BURIAL_PERIOD NETSNMP_MIRROR_MS(20)
/* What an empty instance weighs, in records. */
#define BARE_INSTANCE 100

typedef netsnmp_mirror_directory directory;

typedef struct netsnmp_mirror_context_instance {
    union {
        netsnmp_mirror_place any;
        netsnmp_mirror_namespace_place of_namespace;
        netsnmp_mirror_vrf_place of_vrf;
    } place;
    const directory *directory;
    netsnmp_mirror_context_name name;
    netsnmp_mirror_netns *netns;
    uint64_t        last_use;
    struct netsnmp_mirror_context_instance *next;       /* once it is retired */
} instance;

static void
status_changed(void *any_netns, const netsnmp_mirror_if_row *row, int oper_status)
{
    netsnmp_mirror_netns *netns = any_netns;
    const instance *self = (const instance *) netns->place;

    if (netns->syncs[NETSNMP_MIRROR_LINKS].loaded && netns->settings->queue_link_trap &&
        netsnmp_mirror_sends_traps(self->directory, &self->name))
        netns->settings->queue_link_trap(netns, row, oper_status);
}

static void
row_removed(void *netns, uint32_t if_index)
{
    (void) netns, (void) if_index;
}

static void
table_changed(u_long uptime)
{
    (void) uptime;
}

static int
follow_links(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_interfaces *rows = netsnmp_mirror_follow(netns, &netsnmp_mirror_if_rows, NULL);
    static const netsnmp_mirror_if_listener listener = {
        status_changed, row_removed, table_changed
    };

    if (rows) {
        rows->listener = &listener;
        rows->context = netns;
    }
    return rows && netsnmp_mirror_follow(netns, &netsnmp_mirror_agent_values, NULL);
}

static void
tell_sinks(const netsnmp_mirror_place *place, const netsnmp_mirror_link_change *change)
{
    netsnmp_mirror_sinks_tell(((const instance *) place)->directory->sinks, place->name, change);
}

static void
set_place(const directory *self, const netsnmp_mirror_context *context, instance *made)
{
    netsnmp_mirror_namespace *where = &made->place.of_namespace.where;

    made->directory = self;
    made->name = context->name;
    made->place.any.name = made->name.text;
    made->place.any.row_limit = self->options.row_limit;
    made->place.any.shows_processes = self->options.shows_processes;
    made->place.any.tell = tell_sinks;
    if (context->kind == NETSNMP_MIRROR_VRF) {
        made->place.any.read_part = netsnmp_mirror_read_vrf;
        made->place.of_vrf.if_index = (uint32_t) context->identity;
        return;
    }
    netsnmp_mirror_namespace_place_open(&made->place.of_namespace);
    made->place.of_namespace.opener = self->opener;
    where->inode = context->identity;
    where->birth = context->birth;
    where->process = context->process;
    strlcpy(where->name, netsnmp_mirror_full_name(context), sizeof(where->name));
}

static instance *
make_instance(directory *self, const netsnmp_mirror_context *context)
{
    netsnmp_mirror_loop *loop = self->follower.netns->loop;
    instance       *made = calloc(1, sizeof(*made));

    if (!made)
        return NULL;
    set_place(self, context, made);
    made->netns = netsnmp_mirror_netns_new(loop, context->kind == NETSNMP_MIRROR_VRF ?
                                           &self->for_vrfs : &self->for_namespaces);
    if (made->netns) {
        made->netns->place = &made->place.any;
        made->netns->commons = self->follower.netns;
        made->netns->stable = context->kind == NETSNMP_MIRROR_VRF ? self->host->stable : NULL;
    }
    if (!made->netns || !follow_links(made->netns)) {
        netsnmp_mirror_netns_free(made->netns);
        free(made);
        return NULL;
    }
    netsnmp_mirror_timer_set(loop, &self->expiry_timer, EXPIRY_PERIOD);
    return made;
}

/* Until the next scan, a VRF's index may be that of another. */
static int
has_gone(const directory *self, const netsnmp_mirror_context *context)
{
    const netsnmp_mirror_link *link;
    uint32_t        if_index;

    if (context->instance && context->instance->netns->place_has_gone)
        return 1;
    if (context->kind != NETSNMP_MIRROR_VRF)
        return 0;
    if_index = netsnmp_mirror_if_index(self->host->stable, (uint32_t) context->identity);
    link = netsnmp_mirror_link_at(self->host, if_index);
    return !link || strcmp(link->name, netsnmp_mirror_full_name(context)) != 0;
}

netsnmp_mirror_netns *
netsnmp_mirror_instance_for(directory *self, netsnmp_mirror_context *context)
{
    if (has_gone(self, context)) {
        netsnmp_mirror_instance_retire(self, context);
        context->in_doubt = 1;
    }
    if (context->in_doubt)
        netsnmp_mirror_directory_rescan(self, 1);
    else if (!context->instance)
        context->instance = make_instance(self, context);
    if (!context->instance)
        return NULL;
    context->instance->last_use = netsnmp_mirror_now();
    return context->instance->netns;
}

int
netsnmp_mirror_choose_context(netsnmp_mirror_query *query, const netsnmp_pdu *pdu)
{
    directory      *self = netsnmp_mirror_directory_of(query->netns);
    netsnmp_mirror_context *context =
        pdu->contextName ? netsnmp_mirror_context_named(self, pdu->contextName) : NULL;
    netsnmp_mirror_netns *netns = context ? netsnmp_mirror_instance_for(self, context) : NULL;

    if (!netns)
        return context && context->in_doubt ? 0 : -1;
    query->netns = netns;
    return 1;
}

/*
 * Letting go
 */

void
netsnmp_mirror_instance_retire(directory *self, netsnmp_mirror_context *context)
{
    if (!context->instance)
        return;
    context->instance->next = self->retired;
    self->retired = context->instance;
    context->instance = NULL;
    context->is_heard = 0;
    netsnmp_mirror_timer_set(self->follower.netns->loop, &self->burial_timer, BURIAL_PERIOD);
}

static void
free_instance(directory *self, instance *gone)
{
    netsnmp_mirror_status status;
    int             store;

    self->freed_rows += BARE_INSTANCE;
    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        netsnmp_mirror_get_status(gone->netns, store, &status);
        self->freed_rows += status.rows;
    }
    netsnmp_mirror_netns_free(gone->netns);
    free(gone);
}

void
netsnmp_mirror_bury_instances(void *follower)
{
    directory      *self = follower;
    uint64_t        deadline = netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE;
    instance      **at = &self->retired, *gone;

    while ((gone = *at) != NULL && netsnmp_mirror_now() < deadline) {
        if (gone->netns->pending_jobs) {
            at = &gone->next;
        } else {
            *at = gone->next;
            free_instance(self, gone);
        }
    }
    if (self->retired) {
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->burial_timer, BURIAL_PERIOD);
        return;
    }
    netsnmp_mirror_discard(self->host, self->freed_rows, NULL, NULL);
    self->freed_rows = 0;
}

/* Link traps need the links of their contexts. */
void
netsnmp_mirror_expire_instances(void *follower)
{
    directory      *self = follower;
    uint64_t        now = netsnmp_mirror_now();
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_context *context = netsnmp_btree_seek(self->contexts, NULL, &cursor);

    for (; context; context = netsnmp_btree_next(&cursor)) {
        if (!context->instance || netsnmp_mirror_sends_traps(self, &context->name))
            continue;
        if (now - context->instance->last_use >= IDLE_TIME)
            netsnmp_mirror_instance_retire(self, context);
        if (context->instance)
            netsnmp_mirror_timer_set(self->follower.netns->loop, &self->expiry_timer,
                                     EXPIRY_PERIOD);
    }
}

/*
 * Settings
 */

/* Stock would look for a PCI device under that name in the agent's own namespace. */
static char    *
describe_by_name(const netsnmp_mirror_link *link)
{
    (void) link;
    return NULL;
}

void
netsnmp_mirror_instances_configure(directory *self)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_context *context;

    self->for_vrfs = *self->host->settings;
    /* Rows that outlive their links would let a tenant pass the limit. */
    self->for_vrfs.fadeout = &self->no_fadeout;
    self->for_vrfs.replace_old = &self->no_fadeout;
    self->for_namespaces = self->for_vrfs;
    self->for_namespaces.describe = describe_by_name;
    /* An `interface' line is about the host's link of that name. */
    self->for_namespaces.get_traits = netsnmp_mirror_traits_by_type;
    for (context = netsnmp_btree_seek(self->contexts, NULL, &cursor); context;
         context = netsnmp_btree_next(&cursor)) {
        const netsnmp_mirror_place *place = context->instance ? &context->instance->place.any : NULL;

        if (place && (place->row_limit != self->options.row_limit ||
                      place->shows_processes != self->options.shows_processes))
            netsnmp_mirror_instance_retire(self, context);
        if (context->instance)
            netsnmp_mirror_refresh(context->instance->netns);
    }
    netsnmp_mirror_expire_instances(self);
}
