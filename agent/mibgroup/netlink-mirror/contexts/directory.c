#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>

#include "directory.h"

typedef netsnmp_mirror_directory directory;

typedef struct numbered {
    uint8_t         kind;
    uint8_t         number[sizeof(uint64_t)];
    netsnmp_mirror_context_name name;
} numbered;

netsnmp_mirror_context *
netsnmp_mirror_context_named(const directory *self, const char *name)
{
    netsnmp_mirror_context_name key;

    return netsnmp_mirror_name_as_is(&key, name) ? netsnmp_btree_find(self->contexts, &key) : NULL;
}

static numbered
number_key(int kind, uint64_t number, const netsnmp_mirror_context *context)
{
    numbered        key = { .kind = (uint8_t) kind };

    memcpy(key.number, &number, sizeof(number));
    if (context)
        key.name = context->name;
    return key;
}

netsnmp_mirror_context *
netsnmp_mirror_context_by(const directory *self, enum netsnmp_mirror_context_number kind,
                          uint64_t number, const netsnmp_mirror_context *after)
{
    numbered        key = number_key(kind, number, after);
    netsnmp_btree_cursor cursor;
    const numbered *found = netsnmp_btree_seek(self->numbers, &key, &cursor);

    if (found && after)
        found = netsnmp_btree_next(&cursor);
    return found && memcmp(found, &key, offsetof(numbered, name)) == 0 ?
        netsnmp_btree_find(self->contexts, &found->name) : NULL;
}

/*
 * Making the list
 */

static void
add_number(directory *self, int kind, uint64_t number, const netsnmp_mirror_context *context)
{
    numbered        key = number_key(kind, number, context);

    if (!netsnmp_btree_insert(self->numbers, &key, NULL))
        self->error = ENOMEM;
}

/* With a text to digest, the context has a short form whatever its name. */
static netsnmp_mirror_context *
add(directory *self, int kind, const char *full_name, const char *to_digest, uint64_t identity)
{
    netsnmp_mirror_context_name name;
    netsnmp_mirror_context *context = NULL;
    int             as_is = !to_digest && netsnmp_mirror_is_plain_name(full_name) &&
        !netsnmp_mirror_context_named(self, full_name);
    int             is_new = 0;
    char           *copy = as_is ? NULL : strdup(full_name);

    if (as_is ? netsnmp_mirror_name_as_is(&name, full_name) :
        copy && netsnmp_mirror_name_by_digest(&name, to_digest ? to_digest : full_name))
        context = netsnmp_btree_insert(self->contexts, &name, &is_new);
    if (!context)
        self->error = ENOMEM;
    if (!context || !is_new) {
        free(copy);
        return NULL;
    }
    context->kind = (uint8_t) kind;
    context->identity = identity;
    context->full_name = copy;
    add_number(self, kind == NETSNMP_MIRROR_VRF ?
               NETSNMP_MIRROR_BY_VRF_INDEX : NETSNMP_MIRROR_BY_INODE, identity, context);
    return context;
}

static void
add_vrf(void *self, const void *unused, void *any_link)
{
    const netsnmp_mirror_link *link = any_link;

    (void) unused;
    if (netsnmp_mirror_is_vrf(link))
        add(self, NETSNMP_MIRROR_VRF, link->name, NULL, link->kernel_index);
}

/*
 * Its full name is what lsns and /proc call it, which another will have once it has gone.
 * What is digested is never repeated, and has a slash, which no other name can have.
 */
static netsnmp_mirror_context *
add_held(directory *self, const netsnmp_mirror_namespace *found)
{
    char            name[32], unique[128];

    snprintf(name, sizeof(name), "net:[%llu]", (unsigned long long) found->inode);
    snprintf(unique, sizeof(unique), "%s/%llu/%s", name, (unsigned long long) found->birth,
             self->boot_id);
    return add(self, NETSNMP_MIRROR_HELD_NAMESPACE, name, unique, found->inode);
}

static void
add_namespace(directory *self, const netsnmp_mirror_namespace *found)
{
    netsnmp_mirror_context *context;

    if (!found->inode || (found->process && (!self->options.held || !*self->boot_id)))
        return;
    context = found->process ? add_held(self, found) :
        add(self, NETSNMP_MIRROR_NAMED_NAMESPACE, found->name, NULL, found->inode);
    if (!context)
        return;
    context->process = found->process;
    context->birth = found->birth;
    if (found->nsid >= 0)
        add_number(self, NETSNMP_MIRROR_BY_NSID, (uint64_t) found->nsid, context);
}

/* Frees a list of contexts.  Those that are still the same keep their instances. */
static void
hand_over(directory *self, netsnmp_btree *former)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_context *was;

    for (was = netsnmp_btree_seek(former, NULL, &cursor); was; was = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_context *is = netsnmp_btree_find(self->contexts, &was->name);

        if (is && is->kind == was->kind && is->identity == was->identity &&
            is->process == was->process) {
            is->instance = was->instance;
            is->is_heard = was->is_heard && netsnmp_mirror_sends_traps(self, &is->name);
        } else {
            netsnmp_mirror_instance_retire(self, was);
        }
        free(was->full_name);
    }
    netsnmp_btree_free(former);
}

void
netsnmp_mirror_directory_remake(directory *self)
{
    const netsnmp_mirror_namespace *found = self->namespaces.records;
    netsnmp_btree  *former = self->contexts, *contexts =
        netsnmp_btree_create(sizeof(netsnmp_mirror_context), sizeof(netsnmp_mirror_context_name));
    size_t          i;

    if (!contexts) {
        self->error = ENOMEM;
        return;
    }
    self->contexts = contexts;
    netsnmp_btree_clear(self->numbers);
    /* First, so that a VRF keeps a name that a namespace has too. */
    if (self->options.vrfs)
        netsnmp_mirror_replay(&self->host->links, add_vrf, self);
    for (i = 0; self->options.named && i < self->namespaces.count &&
         i < NETSNMP_MIRROR_MAX_NAMESPACES; i++)
        add_namespace(self, &found[i]);
    hand_over(self, former);
}

/* It lasts as long as the process. */
const netsnmp_mirror_follower_type netsnmp_mirror_directory_type = {
    .size = sizeof(directory),
    .trees = {
        { offsetof(directory, contexts), sizeof(netsnmp_mirror_context),
          sizeof(netsnmp_mirror_context_name) },
        { offsetof(directory, numbers), sizeof(numbered), sizeof(numbered) }
    },
    .timers = {
        { offsetof(directory, expiry_timer), netsnmp_mirror_expire_instances },
        { offsetof(directory, burial_timer), netsnmp_mirror_bury_instances }
    }
};
