/*
 * A UDP/IPv6 server that notes where each request came to, and answers from
 * there (RFC 3542, section 6).
 */
#ifndef UDP6_LOCAL_ADDRESS_H
#define UDP6_LOCAL_ADDRESS_H

static int      tracking_local_address;

#if defined(IPV6_RECVPKTINFO) && !defined(WIN32)

#define CAN_TRACK_LOCAL_ADDRESS 1

typedef union packet_info_message {
    struct cmsghdr  header;
    char            space[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} packet_info_message;

static void
ask_for_local_address(const netsnmp_transport *t)
{
    if (tracking_local_address &&
        setsockopt(t->sock, IPPROTO_IPV6, IPV6_RECVPKTINFO, &tracking_local_address,
                   sizeof(tracking_local_address)) != 0)
        snmp_log_perror("IPV6_RECVPKTINFO");
}

static void
describe_datagram(struct msghdr *message, struct sockaddr_in6 *peer, struct iovec *data,
                  packet_info_message *control)
{
    memset(control, 0, sizeof(*control));
    memset(message, 0, sizeof(*message));
    message->msg_name = peer;
    message->msg_namelen = sizeof(*peer);
    message->msg_iov = data;
    message->msg_iovlen = 1;
    message->msg_control = control;
    message->msg_controllen = sizeof(control->space);
}

static int
recv_with_local_address(const netsnmp_transport *t, void *buf, int size,
                        void **opaque, int *olength)
{
    netsnmp_indexed_addr_pair *pair = SNMP_MALLOC_TYPEDEF(netsnmp_indexed_addr_pair);
    packet_info_message control;
    struct in6_pktinfo info;
    struct msghdr   message;
    struct iovec    data;
    int             rc;

    *opaque = pair;
    *olength = pair ? sizeof(*pair) : 0;
    if (!pair)
        return -1;
    data.iov_base = buf;
    data.iov_len = size;
    describe_datagram(&message, &pair->remote_addr.sin6, &data, &control);
    do
        rc = (int) recvmsg(t->sock, &message, 0);
    while (rc < 0 && errno == EINTR);
    DEBUGMSGTL(("netsnmp_udp6", "recvmsg fd %d returned %d\n", t->sock, rc));

    pair->local_addr.sin6 = *(const struct sockaddr_in6 *) t->local;
    if (rc >= 0 && control.header.cmsg_level == IPPROTO_IPV6 &&
        control.header.cmsg_type == IPV6_PKTINFO) {
        memcpy(&info, CMSG_DATA(&control.header), sizeof(info));
        pair->local_addr.sin6.sin6_addr = info.ipi6_addr;
        pair->if_index = (int) info.ipi6_ifindex;
    }
    return rc;
}

/* Fails if that address cannot be a source: it is a group's, or has gone. */
static int
send_from_local_address(const netsnmp_transport *t, const void *buf, int size,
                        netsnmp_indexed_addr_pair *pair)
{
    packet_info_message control;
    struct in6_pktinfo info;
    struct msghdr   message;
    struct iovec    data;

    info.ipi6_addr = pair->local_addr.sin6.sin6_addr;
    if (IN6_IS_ADDR_MULTICAST(&info.ipi6_addr))
        return -1;
    /* Otherwise the way back is for the routes to choose. */
    info.ipi6_ifindex = IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) ? pair->if_index : 0;
    data.iov_base = NETSNMP_REMOVE_CONST(void *, buf);
    data.iov_len = size;
    describe_datagram(&message, &pair->remote_addr.sin6, &data, &control);
    control.header.cmsg_level = IPPROTO_IPV6;
    control.header.cmsg_type = IPV6_PKTINFO;
    control.header.cmsg_len = CMSG_LEN(sizeof(info));
    memcpy(CMSG_DATA(&control.header), &info, sizeof(info));
    return (int) sendmsg(t->sock, &message, MSG_DONTWAIT);
}

#else
#define CAN_TRACK_LOCAL_ADDRESS 0
#define ask_for_local_address(t) ((void) 0)
#define recv_with_local_address(t, buf, size, opaque, olength) (-1)
#define send_from_local_address(t, buf, size, pair) (-1)
#endif

#endif                          /* UDP6_LOCAL_ADDRESS_H */
