/* What stock's mibII/mta_sendmail.c calls. */
#ifdef USING_NETLINK_MIRROR_HOST_MAIL_FEATURE_MODULE
#pragma GCC visibility push(hidden)
/* Both pointers must last. */
void            netsnmp_mirror_add_mail_queue(int group, const char *path, const long *seconds);
/* Gives the sums that the front has awaited.  Returns 0 if stock is to count. */
int             netsnmp_mirror_count_mail(int group, int *messages, int *kilobytes);
#pragma GCC visibility pop
#else
#define netsnmp_mirror_add_mail_queue(group, path, seconds) ((void) 0)
#define netsnmp_mirror_count_mail(group, messages, kilobytes) 0
#endif
