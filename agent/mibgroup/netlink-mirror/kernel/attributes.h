/* What libmnl leaves to its user: attributes that are absent or too short. */
#ifndef NETSNMP_MIRROR_ATTRIBUTES_H
#define NETSNMP_MIRROR_ATTRIBUTES_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct nlattr;
struct nlmsghdr;

#define NETSNMP_MIRROR_ATTRIBUTE_TYPES 64

/* Attributes by type; NULL where absent.  All readers below accept NULL. */
typedef struct netsnmp_mirror_attributes {
    const struct nlattr *of[NETSNMP_MIRROR_ATTRIBUTE_TYPES];
} netsnmp_mirror_attributes;

/* The message's fixed header, or NULL if the message is too short for it. */
const void     *netsnmp_mirror_split_message(const struct nlmsghdr *message,
                                             size_t header_size,
                                             netsnmp_mirror_attributes *found);
void            netsnmp_mirror_split_bytes(const void *bytes, size_t size,
                                           netsnmp_mirror_attributes *found);
void            netsnmp_mirror_split_nest(const struct nlattr *nest,
                                          netsnmp_mirror_attributes *found);

size_t          netsnmp_mirror_attribute_size(const struct nlattr *attribute);

/* Copies at most size bytes and zeroes the rest; returns how many came. */
size_t          netsnmp_mirror_attribute_copy(const struct nlattr *attribute,
                                              void *to, size_t size);
void            netsnmp_mirror_attribute_text(const struct nlattr *attribute,
                                              char *to, size_t size);
uint32_t        netsnmp_mirror_attribute_u32(const struct nlattr *attribute);
uint8_t         netsnmp_mirror_attribute_u8(const struct nlattr *attribute);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ATTRIBUTES_H */
