/* For mirror.c: the tables that modules have asked the mirror to serve. */
#ifndef NETSNMP_MIRROR_FRONT_H
#define NETSNMP_MIRROR_FRONT_H

int             netsnmp_mirror_serves_any(void);

/* Fronts those that stock has registered, and loads what they need at once. */
void            netsnmp_mirror_front_tables(void);

#endif                          /* NETSNMP_MIRROR_FRONT_H */
