/* HEADER A failed read from a Unix socket leaks nothing */

#include "../support/netns_request.h"

#define READS 1000

int
main(void)
{
    char            address[64], buffer[16];
    netsnmp_session *session;
    netsnmp_transport *listener;
    long            before, growth;
    int             i, failures = 0;

    ip("link set lo up");
    apply();
    session = start_agent("override");
    snprintf(address, sizeof(address), "unix:/tmp/snmp-read-leak-%d", (int) getpid());
    listener = netsnmp_transport_open_server("snmp", address);
    if (!listener) {
        puts("1..0 # SKIP needs the Unix transport");
        return 0;
    }

    /* A socket that only listens cannot be read. */
    before = HEAP_IN_USE();
    for (i = 0; i < READS; i++) {
        void           *sender = NULL;
        int             length = 0;

        failures += listener->f_recv(listener, buffer, sizeof(buffer), &sender, &length) < 0;
        free(sender);
    }
    growth = HEAP_IN_USE() - before;
    OK(failures == READS, "each read fails");
    OKF(growth < READS, ("the heap grows by %ld bytes" UNLESS_NO_HEAP, growth));

    listener->f_close(listener);
    netsnmp_transport_free(listener);
    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
