/* What a request touches.  A key stands for state that some registrations share. */
#ifndef NETSNMP_REQUEST_KEYS_H
#define NETSNMP_REQUEST_KEYS_H

/* Start with it zeroed. */
typedef struct netsnmp_keys_s {
    size_t         *list;
    int             count, room;
    int             has_all;    /* for lack of memory */
} netsnmp_keys;

size_t          netsnmp_key_of(const netsnmp_subtree *subtree);

int             netsnmp_keys_have(const netsnmp_keys *keys, size_t key);
int             netsnmp_keys_overlap(const netsnmp_keys *one, const netsnmp_keys *other);

void            netsnmp_keys_add(netsnmp_keys *keys, size_t key);
/* Adds those of the others that are also in the filter, which may be NULL. */
void            netsnmp_keys_add_all(netsnmp_keys *keys, const netsnmp_keys *others,
                                     const netsnmp_keys *filter);
void            netsnmp_keys_clear(netsnmp_keys *keys);

/* Makes the n'th key that of the n'th entry in the request's tree cache. */
void            netsnmp_keys_of_pass(netsnmp_keys *keys, const netsnmp_agent_session *asp);
/* Adds all that a read has passed through.  No subtree may have been freed since it began. */
void            netsnmp_keys_add_read(netsnmp_keys *keys, const netsnmp_agent_session *asp);
void            netsnmp_keys_add_set(netsnmp_keys *keys, const netsnmp_agent_session *asp);

#endif                          /* NETSNMP_REQUEST_KEYS_H */
