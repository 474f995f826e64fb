/* IF-MIB's ifStackTable and ifStackLastChange. */
#ifndef NETSNMP_MIRROR_IF_STACK_H
#define NETSNMP_MIRROR_IF_STACK_H

#include "../handler/table.h"

extern const netsnmp_mirror_table netsnmp_mirror_if_stack_table;
extern const netsnmp_mirror_table netsnmp_mirror_if_stack_last_change;

/* Makes the rows, or without full detail frees them. */
void            netsnmp_mirror_if_stack_refresh(void);

#endif                          /* NETSNMP_MIRROR_IF_STACK_H */
