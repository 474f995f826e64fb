/*
 * The ledger on disk: a line for the version, then one for each change.  A later line
 * for a number takes the place of an earlier one, and a bare number is forgotten.
 *
 *   net-snmp-dense indexes 1
 *   link 2 0 lasting 525400123456 /eth0
 *   link 14 0 lasting - tun/tap7
 *   mount 31 207 fleeting - /mnt/my\040disk
 *   link 9
 *
 * After the series and the number come the fields of netsnmp_mirror_entry.  A kill can
 * only cut the last line short.  When half of the lines are out of date, at the start
 * and after a failure, a new file is written and then takes the old one's name.
 */
#ifndef NETSNMP_MIRROR_LEDGER_FILE_H
#define NETSNMP_MIRROR_LEDGER_FILE_H

#include <errno.h>
#include <limits.h>

#include "ledger.h"

#pragma GCC visibility push(hidden)

/* What reading fails with if the first line is not ours, or names a later version. */
#define NETSNMP_MIRROR_UNKNOWN_FORMAT EPROTONOSUPPORT

typedef struct netsnmp_mirror_ledger_file {
    char            directory[PATH_MAX], path[PATH_MAX], draft[PATH_MAX];
    int             fd;         /* -1 until it has been written whole */
    size_t          lines;
    size_t          bad_lines, first_bad_line;  /* as it was read */
} netsnmp_mirror_ledger_file;

/* These return a negative errno value on failure. */

/* Names it DIRECTORY/PROGRAM.indexes. */
int             netsnmp_mirror_ledger_file_open(netsnmp_mirror_ledger_file *self,
                                                const char *directory, const char *program);
/* Into a new ledger, of which no other thread knows.  The file need not exist. */
int             netsnmp_mirror_ledger_file_read(netsnmp_mirror_ledger_file *self,
                                                netsnmp_mirror_ledger *into);
/* Adds what has changed, and waits for the disk.  It takes the ledger's lock by itself. */
int             netsnmp_mirror_ledger_file_write(netsnmp_mirror_ledger_file *self,
                                                 netsnmp_mirror_ledger *from);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LEDGER_FILE_H */
