/* What stock's ucd-snmp/logmatch.c calls. */
#ifdef USING_NETLINK_MIRROR_HOST_LOGS_FEATURE_MODULE
#pragma GCC visibility push(hidden)
/* Each row begins with the name of its file.  scan runs on a thread, with a lasting copy of one. */
void            netsnmp_mirror_watch_logs(const void *rows, size_t size, const int *count,
                                          void (*scan)(void *row));
/* Whether the copies are scanned, and stock's own rows are not. */
int             netsnmp_mirror_scans_logs(void);
void            netsnmp_mirror_scan_log(int row);
/* The copy after the scan that the front has awaited, or NULL. */
void           *netsnmp_mirror_scanned_log(int row);
#pragma GCC visibility pop
#else
#define netsnmp_mirror_watch_logs(rows, size, count, scan) ((void) (scan))
#define netsnmp_mirror_scans_logs() 0
#define netsnmp_mirror_scan_log(row) ((void) 0)
#define netsnmp_mirror_scanned_log(row) NULL
#endif
