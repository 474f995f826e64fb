/*
 * Preloaded under ThreadSanitizer, which holds a signal back until the next
 * call that it intercepts.  select() is not one, and snmpd goes from an
 * interrupted select() straight into the next.
 */

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/select.h>

int
select(int nfds, fd_set *readfds, fd_set *writefds, fd_set *exceptfds,
       struct timeval *timeout)
{
    __typeof__(&select) real = (__typeof__(&select)) dlsym(RTLD_NEXT, "select");
    int             ready = real(nfds, readfds, writefds, exceptfds, timeout);

    if (ready < 0 && errno == EINTR) {
        poll(NULL, 0, 0);
        errno = EINTR;
    }
    return ready;
}
