#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include <net/if.h>
#include <linux/if_addr.h>

#include "../mirror.h"
#include "../stock_hooks.h"
#include "links.h"

static int      names_missing;

const netsnmp_mirror_link *
netsnmp_mirror_link_at(uint32_t if_index)
{
    uint8_t         key[4];

    netsnmp_mirror_put32(key, if_index);
    return netsnmp_mirror_find(NETSNMP_MIRROR_LINKS, key);
}

int
netsnmp_mirror_link_hidden(uint32_t if_index)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(if_index);

    return link && link->hidden;
}

static void
apply_filters(netsnmp_mirror_link *link)
{
    int             highest = netsnmp_access_interface_max_index();

    link->hidden = !netsnmp_access_interface_include(link->name) ||
        (highest > 0 && link->if_index > (uint32_t) highest);
}

/* Stock's SETs look names up in a registry, which making an entry updates. */
static void
register_name(const netsnmp_mirror_link *link)
{
    netsnmp_interface_entry *entry = netsnmp_mirror_short_of_memory() ? NULL :
        netsnmp_access_interface_entry_create(link->name, link->if_index);

    if (!entry) {
        names_missing = 1;
        netsnmp_mirror_out_of_memory();
    }
    netsnmp_access_interface_entry_free(entry);
}

/* What keep_addr_on_down keeps turns tentative with no event. */
static void
make_addresses_tentative(uint32_t if_index)
{
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_address *address =
        netsnmp_mirror_first_on(NETSNMP_MIRROR_ADDRESSES, if_index,
                                NETSNMP_MIRROR_IPV6, &cursor);

    for (; address && address->if_index == if_index;
         address = netsnmp_mirror_next(NETSNMP_MIRROR_ADDRESSES, &cursor)) {
        netsnmp_mirror_address changed = *address;

        if (!(changed.flags & IFA_F_NODAD))
            changed.flags |= IFA_F_TENTATIVE;
        netsnmp_mirror_put(NETSNMP_MIRROR_ADDRESSES, &changed);
    }
}

static void
link_changed(const void *old, void *new)
{
    const netsnmp_mirror_link *before = old;
    netsnmp_mirror_link *after = new;

    if (!after) {
#ifdef NETSNMP_HAVE_INTERFACE_NAME_FORGET
        netsnmp_access_interface_name_forget(before->if_index);
#endif
        return;
    }
    if (!before || strcmp(before->name, after->name) != 0) {
        apply_filters(after);
        register_name(after);
    }
    if (before && (before->flags & ~after->flags & IFF_UP))
        make_addresses_tentative(after->if_index);
}

void
netsnmp_mirror_links_setup(void)
{
    netsnmp_mirror_watch(NETSNMP_MIRROR_LINKS, link_changed);
}

void
netsnmp_mirror_links_refresh(void)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_link *link;

    for (link = netsnmp_mirror_first(NETSNMP_MIRROR_LINKS, NULL, &cursor); link;
         link = netsnmp_mirror_next(NETSNMP_MIRROR_LINKS, &cursor)) {
        apply_filters(link);
        if (names_missing)
            register_name(link);
    }
    names_missing = netsnmp_mirror_short_of_memory();
}
