/* What the libFuzzer targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <libmnl/libmnl.h>

#undef NDEBUG
#include <assert.h>

int             LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * Splits the input as a datagram, with each message in a block of its own so
 * that ASan sees a read past its end.  A wrong length takes in all the rest:
 * the socket drops such a message, which would waste most mutations.
 */
static inline void
each_message(const uint8_t *data, size_t size,
             void (*take)(const struct nlmsghdr *message))
{
    while (size >= sizeof(struct nlmsghdr)) {
        struct nlmsghdr *message;
        uint32_t        length;

        memcpy(&length, data, sizeof(length));
        if (length < sizeof(*message) || length > size)
            length = (uint32_t) size;
        message = malloc(length);
        assert(message);
        memcpy(message, data, length);
        message->nlmsg_len = length;
        take(message);
        free(message);
        data += length;
        size -= length;
    }
}

#endif
