/* For the entry point of a feature that a directive turns on with yes or no. */
#ifndef NETSNMP_MIRROR_OPT_IN_H
#define NETSNMP_MIRROR_OPT_IN_H

#pragma GCC visibility push(hidden)

/* Sets *wanted from the directive's line.  A bad one is reported, and changes nothing. */
void            netsnmp_mirror_parse_opt_in(const char *token, const char *line, int *wanted);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPT_IN_H */
