/*
 * Values of a link that change with no event, and how a worker thread asks
 * the kernel for them.  netns/sampler.h decides when.
 */
#ifndef NETSNMP_MIRROR_SAMPLES_H
#define NETSNMP_MIRROR_SAMPLES_H

#include "../model/records.h"
#include "socket.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_samples netsnmp_mirror_samples;

/* Samples are keyed by the link's name, not by the kernel's index. */
#define NETSNMP_MIRROR_BY_NAME        0x1
/* fetch_all leaves out the links whose value is all zero, and others by mishap. */
#define NETSNMP_MIRROR_OMITS_ZERO     0x2
/* Old samples stay, as a last resort, instead of being freed. */
#define NETSNMP_MIRROR_KEEP_OLD       0x4

#define NETSNMP_MIRROR_NO_SOCKET (-1)

/* The functions return 0 or a negative errno value; either may be NULL. */
typedef struct netsnmp_mirror_source {
    size_t          value_size;
    unsigned        flags;
    int             one_protocol, all_protocol; /* of each one's socket */
    /* value is zeroed */
    int             (*fetch_one)(netsnmp_mirror_socket *sock,
                                 const netsnmp_mirror_link *link, void *value);
    int             (*fetch_all)(netsnmp_mirror_socket *sock,
                                 netsnmp_mirror_samples *samples);
} netsnmp_mirror_source;

/* NULL when out of memory.  Samples added count as taken now. */
netsnmp_mirror_samples *netsnmp_mirror_samples_new(const netsnmp_mirror_source *source);
void            netsnmp_mirror_samples_free(void *samples);

/* Only the key in use need be given.  These two return 0 or -ENOMEM. */
int             netsnmp_mirror_samples_add(netsnmp_mirror_samples *samples, uint32_t if_index,
                                           const char *name, const void *value);
/* Adds a value that was taken at another time. */
int             netsnmp_mirror_samples_put(netsnmp_mirror_samples *samples,
                                           const netsnmp_mirror_link *link,
                                           const void *value, uint64_t taken);
void            netsnmp_mirror_samples_remove(netsnmp_mirror_samples *samples,
                                              const netsnmp_mirror_link *link);
const void     *netsnmp_mirror_samples_find(const netsnmp_mirror_samples *samples,
                                            const netsnmp_mirror_link *link,
                                            uint64_t *taken);

/* netsnmp_mirror_counters, by netlink and from the lock-free /proc/net/dev. */
extern const netsnmp_mirror_source netsnmp_mirror_netlink_counters;
extern const netsnmp_mirror_source netsnmp_mirror_proc_counters;

/* One line of /proc/net/dev; 0 if it is no link's. */
int             netsnmp_mirror_parse_proc_line(const char *line, char name[NETSNMP_MIRROR_NAME_SIZE],
                                               netsnmp_mirror_counters *to);

/* The low halves of these fields of struct rtnl_link_stats64. */
typedef struct netsnmp_mirror_link_errors {
    uint32_t        rx_errors, rx_dropped, rx_missed_errors, rx_crc_errors;
    uint32_t        rx_frame_errors, rx_fifo_errors, multicast;
    uint32_t        tx_errors, tx_dropped, tx_aborted_errors;
    uint32_t        tx_carrier_errors, tx_fifo_errors;
} netsnmp_mirror_link_errors;

extern const netsnmp_mirror_source netsnmp_mirror_netlink_errors;

/* What ethtool, or else MII, says of a link; all zero if neither answers. */
typedef struct netsnmp_mirror_link_mode {
    uint32_t        megabits;   /* 0 when unknown */
    uint8_t         duplex;     /* DUPLEX_* */
    uint8_t         supported;  /* by ethtool */
} netsnmp_mirror_link_mode;

extern const netsnmp_mirror_source netsnmp_mirror_link_modes;

/* Their context is a netsnmp_mirror_samples. */
netsnmp_mirror_message_fn netsnmp_mirror_take_counters, netsnmp_mirror_take_errors,
    netsnmp_mirror_take_link_mode;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SAMPLES_H */
