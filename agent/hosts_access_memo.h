/*
 * A part of snmp_agent.c: spares a sender that TCP wrappers have just let in another reading of
 * hosts.allow and hosts.deny.
 *
 * libwrap still makes every decision.  A grant is repeated until the period ends in which it was
 * made, and only if no rule that could have made it does anything else, such as run a command.
 * A refusal is never repeated.  When no rule can be about this daemon, everybody is let in.
 */
#ifndef HOSTS_ACCESS_MEMO_H
#define HOSTS_ACCESS_MEMO_H

#include <ctype.h>
#include <errno.h>
#include <stdint.h>

netsnmp_feature_require(logging_external);

/* An edit takes effect within this time. */
#define WRAPPERS_PERIOD_US 900000
#define WRAPPERS_SENDERS 1024
/* libwrap reads a longer line as several. */
#define WRAPPERS_LINE 2048
#define WRAPPERS_BLANKS " \t\r\n"

/* What the rules that may be about this daemon do.  Each outweighs those before it. */
enum wrappers_rules { WRAPPERS_UNREAD, WRAPPERS_NO_RULE, WRAPPERS_DECIDE, WRAPPERS_ACT };

struct wrappers_sender {
    uint32_t        family, scope, address[4];
};

static struct {
    uint64_t        period_end;
    enum wrappers_rules rules;
    struct wrappers_grant {
        struct wrappers_sender sender;
        uint64_t        period_end;
    } grants[WRAPPERS_SENDERS];
} wrappers;

/* Whether a word of a daemon list is surely the plain name of another daemon. */
static int
wrappers_is_other(const char *word, const char *daemon)
{
    const char     *end;

    for (end = word; *end; end++)
        if (!isalnum((u_char) *end) && !strchr("-_.", *end))
            return 0;
    return isalpha((u_char) *word) && end[-1] != '.' && strcasecmp(word, daemon) != 0 &&
        strcasecmp(word, "all") != 0 && strcasecmp(word, "known") != 0 &&
        strcasecmp(word, "unknown") != 0;
}

static int
wrappers_option_is(const char *option, const char *keyword)
{
    option += strspn(option, WRAPPERS_BLANKS);
    if (strncmp(option, keyword, strlen(keyword)) != 0)
        return 0;
    option += strlen(keyword);
    return !option[strspn(option, WRAPPERS_BLANKS)];
}

/* Whether a rule's options, in lower case, could both act and end in a grant. */
static int
wrappers_options_act(const char *options, int in_allow)
{
    const char     *last = strrchr(options, ':');

    if (strstr(options, "aclexec"))
        return 1;
    if (!last || (last > options && last[-1] == '\\'))
        last = options;
    else
        last++;
    if (wrappers_option_is(options, "allow") || wrappers_option_is(last, "deny"))
        return 0;
    return in_allow || strstr(options, "allow");
}

static enum wrappers_rules
wrappers_read_rule(char *line, const char *daemon, int in_allow)
{
    char           *clients, *options, *word, *rest;

    if (line[0] == '#' || !line[strspn(line, WRAPPERS_BLANKS)])
        return WRAPPERS_NO_RULE;
    for (rest = line; *rest; rest++)
        *rest = (char) tolower((u_char) *rest);
    if (!(clients = split_at(line, ':')))
        return WRAPPERS_DECIDE; /* libwrap complains of it */
    word = strtok_r(line, "," WRAPPERS_BLANKS, &rest);
    while (word && wrappers_is_other(word, daemon))
        word = strtok_r(NULL, "," WRAPPERS_BLANKS, &rest);
    if (!word)
        return WRAPPERS_NO_RULE;
    options = split_at(clients, ':');
    return options && wrappers_options_act(options, in_allow) ? WRAPPERS_ACT : WRAPPERS_DECIDE;
}

static enum wrappers_rules
wrappers_read_table(const char *path, const char *daemon, int in_allow)
{
    enum wrappers_rules rules = WRAPPERS_NO_RULE, rule;
    char            line[WRAPPERS_LINE];
    FILE           *file = fopen(path, "r");

    if (!file)
        return errno == ENOENT ? WRAPPERS_NO_RULE : WRAPPERS_ACT;
    while (rules != WRAPPERS_ACT && xgets(line, sizeof(line), file)) {
        rule = strchr(line, '\n') || feof(file) ?
            wrappers_read_rule(line, daemon, in_allow) : WRAPPERS_ACT;
        rules = SNMP_MAX(rules, rule);
    }
    if (ferror(file))
        rules = WRAPPERS_ACT;
    fclose(file);
    return rules;
}

/* The place for the grant of an IP sender over UDP or TCP, or NULL. */
static struct wrappers_grant *
wrappers_place_of(const netsnmp_transport *transport, const void *data, int length,
                  struct wrappers_sender *sender)
{
    const netsnmp_sockaddr_storage *from = (const netsnmp_sockaddr_storage *) data;
    const oid      *domain = transport && data ? transport->domain : NULL;
    uint32_t        hash = 0;
    int             i;

    memset(sender, 0, sizeof(*sender));
    if (length != sizeof(netsnmp_indexed_addr_pair) && length != sizeof(from->sin)
#ifdef NETSNMP_ENABLE_IPV6
        && length != sizeof(from->sin6)
#endif
        )
        return NULL;
    if (domain == netsnmpUDPDomain
#ifdef NETSNMP_TRANSPORT_TCP_DOMAIN
        || domain == netsnmp_snmpTCPDomain
#endif
        ) {
        sender->family = AF_INET;
        sender->address[0] = from->sin.sin_addr.s_addr;
#ifdef NETSNMP_TRANSPORT_UDPIPV6_DOMAIN
    } else if (length != sizeof(from->sin) && (domain == netsnmp_UDPIPv6Domain
#ifdef NETSNMP_TRANSPORT_TCPIPV6_DOMAIN
                                               || domain == netsnmp_TCPIPv6Domain
#endif
               )) {
        sender->family = AF_INET6;
        memcpy(sender->address, &from->sin6.sin6_addr, sizeof(sender->address));
#ifdef HAVE_STRUCT_SOCKADDR_IN6_SIN6_SCOPE_ID
        sender->scope = from->sin6.sin6_scope_id;
#endif
#endif
    } else {
        return NULL;
    }
    for (i = 0; i < 4; i++)
        hash = (hash + ntohl(sender->address[i])) * 2654435761U;
    return &wrappers.grants[(hash >> 16) % WRAPPERS_SENDERS];
}

/* Whether libwrap need not be asked.  If it then grants, say so with wrappers_note_grant(). */
static int
wrappers_granted(const char *daemon, const netsnmp_transport *transport, const void *data,
                 int length)
{
    struct wrappers_sender sender;
    const struct wrappers_grant *grant = wrappers_place_of(transport, data, length, &sender);
    struct timeval  clock;
    uint64_t        now;

    if (!grant || !daemon)
        return 0;
    netsnmp_get_monotonic_clock(&clock);
    now = (uint64_t) clock.tv_sec * 1000000 + clock.tv_usec;
    if (now >= wrappers.period_end || now + WRAPPERS_PERIOD_US < wrappers.period_end) {
        /* A request that stays alone in its period costs no second reading. */
        wrappers.period_end = now + WRAPPERS_PERIOD_US;
        wrappers.rules = WRAPPERS_UNREAD;
        return 0;
    }
    if (wrappers.rules == WRAPPERS_UNREAD) {
        enum wrappers_rules allow = wrappers_read_table(hosts_allow_table, daemon, 1);
        enum wrappers_rules deny = wrappers_read_table(hosts_deny_table, daemon, 0);

        wrappers.rules = SNMP_MAX(allow, deny);
    }
    return wrappers.rules == WRAPPERS_NO_RULE ||
        (wrappers.rules == WRAPPERS_DECIDE && grant->period_end == wrappers.period_end &&
         memcmp(&grant->sender, &sender, sizeof(sender)) == 0);
}

static void
wrappers_note_grant(const netsnmp_transport *transport, const void *data, int length)
{
    struct wrappers_sender sender;
    struct wrappers_grant *grant = wrappers_place_of(transport, data, length, &sender);

    if (grant) {
        grant->sender = sender;
        grant->period_end = wrappers.period_end;
    }
}

/* Whether a message of this priority could reach a log.  With no log, it goes to stderr. */
static int
wrappers_would_log(int priority)
{
    const netsnmp_log_handler *log;
    int             has_log = 0;

    for (log = get_logh_head(); log; log = log->next) {
        if (log->enabled && log->priority >= priority)
            return 1;
        has_log |= log->enabled;
    }
    return !has_log;
}

#endif                          /* HOSTS_ACCESS_MEMO_H */
