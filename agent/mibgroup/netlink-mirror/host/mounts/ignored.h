/* The lines of ignoremount, which Net-SNMP has from 5.9.4 on.  An empty list is NULL. */
#ifndef NETSNMP_MIRROR_IGNORED_H
#define NETSNMP_MIRROR_IGNORED_H

#pragma GCC visibility push(hidden)

struct netsnmp_mirror_ignored;

/* Reports a line that it cannot use. */
void            netsnmp_mirror_ignored_add(struct netsnmp_mirror_ignored **list, const char *token,
                                           char *line);
void            netsnmp_mirror_ignored_clear(struct netsnmp_mirror_ignored **list);
int             netsnmp_mirror_is_ignored(const struct netsnmp_mirror_ignored *list,
                                          const char *path);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IGNORED_H */
