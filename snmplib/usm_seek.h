/* Binary search in the list of users, which is in the order of usmUserTable. */
#ifndef USM_SEEK_H
#define USM_SEEK_H

#include "list_index.h"

/* The first user that is not before the key, or NULL. */
NETSNMP_IMPORT struct usmUser *usm_seek_user(list_index_is_before *is_before, const void *key);

struct usm_user_key {
    const u_char   *engineID;
    size_t          engineIDLen;
    const char     *name;
};

/* The order that usm_add_user() keeps. */
NETSNMP_STATIC_INLINE int
usm_user_is_before(const void *row, const void *wanted)
{
    const struct usmUser *user = (const struct usmUser *) row;
    const struct usm_user_key *key = (const struct usm_user_key *) wanted;
    size_t          length, wanted_length;
    int             order;

    if (user->engineIDLen != key->engineIDLen)
        return user->engineIDLen < key->engineIDLen;
    if (!user->engineID != !key->engineID)
        return !user->engineID;
    if (key->engineID && (order = memcmp(user->engineID, key->engineID, key->engineIDLen)))
        return order < 0;
    if (!user->name || !key->name)
        return key->name != NULL;
    length = strlen(user->name);
    wanted_length = strlen(key->name);
    return length != wanted_length ? length < wanted_length : strcmp(user->name, key->name) < 0;
}

#endif                          /* USM_SEEK_H */
