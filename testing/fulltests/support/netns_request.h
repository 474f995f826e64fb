/* Requests by numeric OID and their side effects, for cnetns tests. */
#ifndef NETNS_REQUEST_H
#define NETNS_REQUEST_H

#include "netns_set.h"

#define SPOILER ".1.3.6.1.4.1.8072.9999.9999.0=1"

/*
 * Sends varbinds such as ".1.3.1=4 .1.3.2=7", whose values are integers. A GET
 * has just the names. Returns what send_request() does.
 */
NETSNMP_STATIC_INLINE long
request(netsnmp_session *session, int command, const char *varbinds)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(command);
    char            text[512], *word, *value;
    oid             name[MAX_OID_LEN];
    size_t          length;

    strlcpy(text, varbinds, sizeof(text));
    for (word = strtok(text, " "); word; word = strtok(NULL, " ")) {
        value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        length = MAX_OID_LEN;
        read_objid(word, name, &length);
        if (value)
            snmp_add_var(pdu, name, length, 'i', value);
        else
            snmp_add_null_var(pdu, name, length);
    }
    return send_request(session, pdu);
}

NETSNMP_STATIC_INLINE long
set(netsnmp_session *session, const char *varbinds)
{
    return request(session, SNMP_MSG_SET, varbinds);
}

/* Whether the kernel has it: whether this ip(8) command prints anything. */
NETSNMP_STATIC_INLINE int
shown(const char *command)
{
    FILE           *output = popen(command, "r");  /* NOLINT(cert-env33-c) */
    int             length = 0;

    while (output && fgetc(output) != EOF)
        length++;
    if (!output || pclose(output) != 0) {
        puts("Bail out! ip failed");
        exit(1);
    }
    return length > 0;
}

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
#include <malloc.h>
#define HEAP_IN_USE() ((long) mallinfo2().uordblks)
#define UNLESS_NO_HEAP ""
#else
#define HEAP_IN_USE() 0L
#define UNLESS_NO_HEAP " # SKIP needs mallinfo2()"
#endif

#endif /* NETNS_REQUEST_H */
