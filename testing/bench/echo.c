/*
 * The least that any agent could do: answers each datagram with SIZE bytes,
 * without reading it.  Standard input is a UDP socket that is already bound.
 *
 *   echo SIZE
 */

#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define LARGEST_DATAGRAM 65507

int
main(int argc, char **argv)
{
    static char     datagram[LARGEST_DATAGRAM];
    char           *end = NULL;
    long            size = argc == 2 ? strtol(argv[1], &end, 10) : 0;

    if (size < 1 || size > LARGEST_DATAGRAM || *end)
        errx(EXIT_FAILURE, "usage: echo SIZE, from 1 to %d", LARGEST_DATAGRAM);
    for (;;) {
        struct sockaddr_storage sender;
        socklen_t       sender_size = sizeof(sender);

        if (recvfrom(STDIN_FILENO, datagram, sizeof(datagram), 0,
                     (struct sockaddr *) &sender, &sender_size) < 0)
            err(EXIT_FAILURE, "recvfrom");
        if (sendto(STDIN_FILENO, datagram, (size_t) size, 0,
                   (struct sockaddr *) &sender, sender_size) < 0)
            err(EXIT_FAILURE, "sendto");
    }
}
