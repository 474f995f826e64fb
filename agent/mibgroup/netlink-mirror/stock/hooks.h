/* What the mirror calls in stock's modules that no header of theirs declares. */
#ifndef NETSNMP_MIRROR_STOCK_HOOKS_H
#define NETSNMP_MIRROR_STOCK_HOOKS_H

#include <net-snmp/data_access/interface.h>

/* The setting of ifmib_max_num_ifaces. */
int             netsnmp_access_interface_max_index(void);

/* Replaces the description with the PCI name, if the build and link have one. */
void            netsnmp_linux_interface_describe(netsnmp_interface_entry *entry);

void            send_linkUpDownNotifications(oid *notification, size_t length,
                                             int if_index, int admin_status,
                                             int oper_status);

#endif                          /* NETSNMP_MIRROR_STOCK_HOOKS_H */
