/* HEADER TCP wrappers keep their meaning, and are not asked about each packet */

#define hosts_ctl counted_hosts_ctl
#define netsnmp_get_monotonic_clock test_clock
#include "snmp_agent.c"         /* NOLINT(bugprone-suspicious-include) */
#undef hosts_ctl

#include <arpa/inet.h>

#include <net-snmp/library/testing.h>

int             hosts_ctl(char *, char *, char *, char *);
extern char    *hosts_allow_table, *hosts_deny_table;

#define PACKETS 5
#define SENDERS 3

static const char *const senders[SENDERS] = { "192.0.2.1", "192.0.2.2", "2001:db8::1" };
static char     folder[] = "/tmp/snmp-wrappers-XXXXXX", allow[64], deny[64], other[64];
static int      asked, logged;
static time_t   seconds = 1;

/* In a rule, FILE stands for a third file, which at first names the second sender. */
static const struct policy {
    const char     *allow, *deny;
    /* For each sender: granted, refused, or granted by a rule that acts. */
    const char     *verdicts;
} policies[] = {
    { "# snmpd: ALL: deny\n", "\n", "ggg" },
    { "sshd, ftpd: ALL: spawn true\n", "sshd: ALL\n", "ggg" },
    { "snmpd: 192.0.2.1\n", "ALL: ALL\n", "grr" },
    { "ALL: [2001:db8::]/32\n", "SNMPD: ALL\n", "rrg" },
    { "", "sshd, \\\n snmpd: 192.0.2.\n", "rrg" },
    { "", "sn?p*: 192.0.2.1\n", "rgg" },
    { "", "ALL EXCEPT sshd: ALL EXCEPT 192.0.2.2\n", "rgr" },
    { "", "KNOWN: 192.0.2.0/255.255.255.254\n", "rgg" },
    { "", "snmpd@ALL: 192.0.2.1\n", "rgg" },
    { "snmpd: FILE\n", "ALL: ALL\n", "rgr" },
    { "snmpd: localhost, .example.org\n", "ALL: UNKNOWN\n", "rrr" },
    { "snmpd: 192.0.2.1: allow\nALL: ALL: spawn true: DENY\n", "", "grr" },
    { "snmpd: 192.0.2.1\n", "ALL: ALL: spawn true\n", "grr" },
    { "snmpd: 192.0.2.1\n", "ALL: ALL: twist true\n", "grr" },
    { "snmpd: ALL: spawn true\n", "", "aaa" },
    { "snmpd: ALL: spawn true \\: deny\n", "", "aaa" },
    { "", "ALL: ALL: spawn true: allow\n", "aaa" },
    { "snmpd: ALL: umask 022\n", "", "aaa" },
};

int
counted_hosts_ctl(char *daemon, char *name, char *address, char *user)
{
    asked++;
    return hosts_ctl(daemon, name, address, user);
}

void
test_clock(struct timeval *now)
{
    now->tv_sec = seconds;
    now->tv_usec = 0;
}

static int
count_message(netsnmp_log_handler *handler, int priority, const char *text)
{
    (void) handler, (void) priority, (void) text;
    logged++;
    return 1;
}

static void
write_file(const char *path, const char *text)
{
    FILE           *file = fopen(path, "w");
    const char     *mark = strstr(text, "FILE");

    if (!file)
        exit(1);
    if (mark)
        fprintf(file, "%.*s%s%s", (int) (mark - text), text, other, mark + strlen("FILE"));
    else
        fputs(text, file);
    fclose(file);
}

static char *
format_sender(netsnmp_transport *transport, const void *data, int length)
{
    char           *text;

    (void) data, (void) length;
    return asprintf(&text, "UDP: [%s]:1", (const char *) transport->data) < 0 ? NULL : text;
}

/* How many of the sender's packets are let in. */
static int
send_packets(const char *sender)
{
    netsnmp_transport transport;
    netsnmp_indexed_addr_pair pair;
    int             i, passed = 0;

    memset(&transport, 0, sizeof(transport));
    memset(&pair, 0, sizeof(pair));
    transport.f_fmtaddr = format_sender;
    transport.data = NETSNMP_REMOVE_CONST(char *, sender);
    if (inet_pton(AF_INET, sender, &pair.remote_addr.sin.sin_addr))
        transport.domain = netsnmpUDPDomain;
#ifdef NETSNMP_TRANSPORT_UDPIPV6_DOMAIN
    if (inet_pton(AF_INET6, sender, &pair.remote_addr.sin6.sin6_addr))
        transport.domain = netsnmp_UDPIPv6Domain;
#endif
    asked = logged = 0;
    for (i = 0; i < PACKETS; i++) {
        pair.remote_addr.sin.sin_port = i;
        passed += netsnmp_agent_check_packet(NULL, &transport, &pair, sizeof(pair));
    }
    return passed;
}

int
main(void)
{
    netsnmp_log_handler *log = netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_WARNING);
    size_t          i, sender;

    if (!mkdtemp(folder))
        return 1;
    snprintf(hosts_allow_table = allow, sizeof(allow), "%s/allow", folder);
    snprintf(hosts_deny_table = deny, sizeof(deny), "%s/deny", folder);
    snprintf(other, sizeof(other), "%s/other", folder);
    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE, "snmpd");
    log->handler = count_message;

    OK(send_packets(senders[0]) == PACKETS && asked == 1, "with no files, it is asked once");
    write_file(other, senders[1]);
    for (i = 0; i < sizeof(policies) / sizeof(*policies); i++) {
        write_file(allow, policies[i].allow);
        write_file(deny, policies[i].deny);
        seconds++;
        for (sender = 0; sender < SENDERS; sender++) {
            int             passed = send_packets(senders[sender]);
            int             verdict = passed == 0 && asked == PACKETS && logged == PACKETS ? 'r' :
                passed < PACKETS ? '?' : asked == PACKETS ? 'a' : asked <= 1 ? 'g' : '?';

            OKF(verdict == policies[i].verdicts[sender],
                ("policy %d, %s: %d passed, asked %d times", (int) i, senders[sender], passed,
                 asked));
        }
    }

    write_file(allow, "snmpd: FILE\n");
    write_file(deny, "ALL: ALL\n");
    seconds++;
    OK(send_packets(senders[1]) == PACKETS && !logged, "a pattern file lets a sender in");
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_INFO)->handler = count_message;
    OK(send_packets(senders[1]) == PACKETS && logged == PACKETS && !asked,
       "a log that takes connections gets each");
    write_file(other, "");
    seconds++;
    OK(send_packets(senders[1]) == 0, "an edit of that file counts a second later");

    remove(allow);
    remove(deny);
    remove(other);
    remove(folder);
    PLAN(__test_counter);
    return 0;
}
