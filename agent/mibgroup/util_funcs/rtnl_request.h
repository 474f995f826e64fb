/*
 * Single requests to Linux's rtnetlink, each on a socket of its own.
 */
#ifndef NETSNMP_RTNL_REQUEST_H
#define NETSNMP_RTNL_REQUEST_H

struct nlmsghdr;

/* Sees each message of a dump, and may change it. Returns 1 to end the dump. */
typedef int     (netsnmp_rtnl_visitor) (struct nlmsghdr *message, void *context);

/* The caller's buffer must have room behind the message. */
void            netsnmp_rtnl_append(struct nlmsghdr *message, int type,
                                    const void *value, size_t size);

/*
 * The value of an attribute, or NULL if it is absent or shorter than size.
 * header_size is that of the family's header, such as struct rtmsg.
 */
void           *netsnmp_rtnl_attribute(struct nlmsghdr *message,
                                       size_t header_size, int type, size_t size);

/* These two return 0 or an errno value. Old kernels ignore a dump's filter. */
int             netsnmp_rtnl_change(struct nlmsghdr *request);
int             netsnmp_rtnl_dump(struct nlmsghdr *request,
                                  netsnmp_rtnl_visitor *visit, void *context);

/* Whether the kernel would let this process change addresses and routes. */
int             netsnmp_rtnl_may_change(void);

#endif /* NETSNMP_RTNL_REQUEST_H */
