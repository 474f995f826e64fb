/*
 * Connections to SMUX peers that never wait, in a program that has backlogs.  This is a part
 * of smux.c.  Requests are delegated, and a peer is asked one thing at a time, as it expects.
 */
#ifndef SMUX_LINKS_H
#define SMUX_LINKS_H

#include "../../../snmplib/stream_backlog.h"
#include "../../peer_answers.h"

netsnmp_feature_require(handler_mark_requests_as_delegated);

#ifndef MSG_DONTWAIT
#define MSG_DONTWAIT 0          /* and there are no backlogs */
#endif

#define SMUX_OPEN_SECONDS 5
#define SMUX_ANSWER_SECONDS 30
#define SMUX_MOST_CALLS 1024
/* Of the 32 that the main loop watches. */
#define SMUX_MOST_LINKS 24

/* What one varbind needs of a peer. */
typedef struct smux_call {
    struct smux_call *next;
    netsnmp_delegated_cache *cache;
    size_t          subtree_length;     /* of the peer's registration */
    long            reqid;
    u_char          type;
    int             then_set;
} smux_call;

typedef struct smux_link {
    struct smux_link *next;     /* an older one */
    int             fd, is_open;
    unsigned int    alarm;
    smux_call      *calls, **end;       /* the first has been sent */
    unsigned        call_count;
    size_t          length;
    u_char          input[SMUXMAXPKTSIZE];
} smux_link;

static smux_link *smux_links;

static smux_link *
smux_link_of(int fd)
{
    smux_link      *link = smux_links;

    while (link && link->fd != fd)
        link = link->next;
    return link;
}

static void
smux_drop(int fd)
{
    smux_peer_cleanup(fd);
    smux_snmp_select_list_del(fd);
}

static void
smux_time_out(unsigned int alarm, void *argument)
{
    const smux_link *link = argument;

    (void) alarm;
    if (link->calls && netsnmp_handler_check_cache(link->calls->cache))
        netsnmp_request_timed_out(link->calls->cache->reqinfo->asp);
    if (link->is_open)
        snmp_log(LOG_WARNING, "Closing the connection on descriptor %d: its SMUX peer has not "
                 "answered for %d s\n", link->fd, SMUX_ANSWER_SECONDS);
    smux_drop(link->fd);
}

static void
smux_set_alarm(smux_link *link, unsigned seconds)
{
    if (link->alarm)
        snmp_alarm_unregister(link->alarm);
    link->alarm = seconds ? snmp_alarm_register(seconds, 0, smux_time_out, link) : 0;
}

/* In place of waiting for the OpenPDU.  Returns the descriptor, or -1. */
static int
smux_add_link(int fd)
{
    smux_link      *link, *oldest_unopened = NULL;

    for (link = smux_links; link; link = link->next)
        if (!link->is_open)
            oldest_unopened = link;
    if (oldest_unopened && smux_snmp_select_list_get_length() >= SMUX_MOST_LINKS)
        smux_drop(oldest_unopened->fd);
    link = calloc(1, sizeof(*link));
    if (!link) {
        close(fd);
        return -1;
    }
    link->fd = fd;
    link->end = &link->calls;
    link->next = smux_links;
    smux_links = link;
    smux_set_alarm(link, SMUX_OPEN_SECONDS);
    return fd;
}

/* The request is NULL if its manager has gone. */
static void
smux_end_call(smux_link *link, netsnmp_request_info *request, int error)
{
    smux_call      *call = link->calls;

    if (request) {
        request->delegated = REQUEST_IS_NOT_DELEGATED;
        if (error)
            netsnmp_request_set_error(request, error);
        else if (call->cache->reqinfo->mode == MODE_GETBULK)
            netsnmp_bulk_to_next_fix_requests(request);
    }
    link->calls = call->next;
    if (!link->calls)
        link->end = &link->calls;
    link->call_count--;
    netsnmp_free_delegated_cache(call->cache);
    free(call);
}

static netsnmp_request_info *
smux_first_request(const smux_link *link)
{
    return netsnmp_handler_check_cache(link->calls->cache) ? link->calls->cache->requests : NULL;
}

/* Sends the first call, or ends it and returns 0.  A failed socket soon reads as closed. */
static int
smux_ask(smux_link *link, netsnmp_request_info *request)
{
    const smux_call *call = link->calls;
    netsnmp_variable_list *var = request ? request->requestvb : NULL;
    u_char          packet[SMUXMAXPKTSIZE];
    size_t          length = sizeof(packet);

    if (!var || (call->type == SMUX_SET && (var->type == ASN_NULL || (var->type & ASN_CONTEXT))) ||
        smux_build(call->type, call->reqid, var->name, &var->name_length, var->type,
                   var->val.string, var->val_len, packet, &length) < 0) {
        smux_end_call(link, request, SNMP_ERR_GENERR);
        return 0;
    }
    netsnmp_stream_send(link->fd, packet, (int) length);
    smux_set_alarm(link, SMUX_ANSWER_SECONDS);
    return 1;
}

/* In place of asking and waiting. */
static int
smux_delegate(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
              netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    const smux_reg *reg = ActiveRegs;
    smux_link      *link;
    smux_call      *call;

    while (reg && snmp_oidtree_compare(reginfo->rootoid, reginfo->rootoid_len, reg->sr_name,
                                       reg->sr_name_len) > 0)
        reg = reg->sr_next;
    link = reg ? smux_link_of(reg->sr_fd) : NULL;
    if (!link || link->call_count >= SMUX_MOST_CALLS)
        return SNMP_ERR_GENERR;
    for (; request; request = request->next) {
        call = calloc(1, sizeof(*call));
        if (call)
            call->cache = netsnmp_create_delegated_cache(handler, reginfo, reqinfo, request, NULL);
        if (!call || !call->cache) {
            free(call);
            netsnmp_request_set_error(request, SNMP_ERR_GENERR);
            break;
        }
        call->subtree_length = SNMP_MIN(reg->sr_name_len, reginfo->rootoid_len);
        call->reqid = smux_reqid;
        call->type = reqinfo->mode == MODE_GETNEXT ? SMUX_GETNEXT : SMUX_GET;
        call->then_set = !MODE_IS_GET(reqinfo->mode);
        request->delegated = REQUEST_IS_DELEGATED;
        *link->end = call;
        link->end = &call->next;
        if (++link->call_count == 1)
            smux_ask(link, request);
    }
    return SNMP_ERR_NOERROR;
}

/* An error, or a name outside the peer's subtree, is no value. */
static void
smux_take_value(const smux_call *call, netsnmp_request_info *request, u_char *pdu)
{
    oid             name[MAX_OID_LEN];
    size_t          length = MAX_OID_LEN, size;
    u_char          type = ASN_NULL;
    const u_char   *value = smux_parse(pdu, name, &length, &size, &type);

    if (!value || snmp_oidtree_compare(name, length, call->cache->reginfo->rootoid,
                                       call->subtree_length) != 0 ||
        netsnmp_search_goes_round(call->cache->reqinfo, request, name, length))
        return;
    snmp_set_var_objid(request->requestvb, name, length);
    snmp_set_var_typed_value(request->requestvb, type, value, size);
}

static int
smux_status_of(u_char *pdu, size_t length)
{
    u_char          type;
    long            reqid, status;

    if ((pdu = asn_parse_header(pdu, &length, &type)) == NULL ||
        (pdu = asn_parse_int(pdu, &length, &type, &reqid, sizeof(reqid))) == NULL ||
        asn_parse_int(pdu, &length, &type, &status, sizeof(status)) == NULL)
        return SNMP_ERR_GENERR;
    return (int) status;
}

static void
smux_take_answer(smux_link *link, u_char *pdu, size_t length)
{
    smux_call      *call = link->calls;
    netsnmp_request_info *request = smux_first_request(link);

    smux_set_alarm(link, 0);
    if (request && call->type == SMUX_SET) {
        smux_end_call(link, request, smux_status_of(pdu, length));
    } else if (request && call->then_set) {
        call->type = SMUX_SET;
    } else {
        if (request)
            smux_take_value(call, request, pdu);
        smux_end_call(link, request, SNMP_ERR_NOERROR);
    }
    while (link->calls && !smux_ask(link, smux_first_request(link)))
        continue;
}

static void
smux_take_open(smux_link *link, u_char *pdu, size_t length)
{
    u_char          type;
    int             has_failed = TRUE;

    pdu = asn_parse_header(pdu, &length, &type);
    if (pdu && type == SMUX_OPEN)
        smux_open_process(link->fd, pdu, &length, &has_failed);
    if (has_failed) {
        smux_send_close(link->fd, !pdu ? SMUXC_PACKETFORMAT : type != SMUX_OPEN ?
                        SMUXC_PROTOCOLERROR : SMUXC_AUTHENTICATIONFAILURE);
        smux_peer_cleanup(link->fd);
        return;
    }
    link->is_open = 1;
    npeers++;
    smux_set_alarm(link, 0);
}

/* Of the first PDU, or more than there is if that is not known yet. */
static size_t
smux_pdu_length(const u_char *input, size_t available)
{
    size_t          length = 0, octets, i;

    if (available < 2 || !(input[1] & ASN_LONG_LEN))
        return available < 2 ? 2 : 2 + (size_t) input[1];
    octets = input[1] & ~ASN_LONG_LEN;
    for (i = 0; i < octets && 2 + i < available && length <= SMUXMAXPKTSIZE; i++)
        length = length << 8 | input[2 + i];
    return 2 + octets + length;
}

/* In place of smux_process(): -1 once the peer is gone. */
static int
smux_read(int fd)
{
    smux_link      *link = smux_link_of(fd);
    u_char          pdu[SMUXMAXPKTSIZE];
    size_t          length;
    int             got = !link ? 0 : (int) recv(fd, (char *) link->input + link->length,
                                                 sizeof(link->input) - link->length, MSG_DONTWAIT);

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (got <= 0) {
        smux_peer_cleanup(fd);
        return -1;
    }
    link->length += got;
    while ((length = smux_pdu_length(link->input, link->length)) <= link->length) {
        memset(pdu, 0, sizeof(pdu));
        memcpy(pdu, link->input, length);
        link->length -= length;
        memmove(link->input, link->input + length, link->length);
        if (!link->is_open)
            smux_take_open(link, pdu, length);
        else if (link->calls && pdu[0] == SMUX_GETRSP)
            smux_take_answer(link, pdu, length);
        else
            smux_pdu_process(fd, pdu, length);
        if (!smux_link_of(fd))
            return -1;
    }
    if (length <= sizeof(link->input))
        return 0;
    smux_send_close(fd, SMUXC_PACKETFORMAT);
    smux_peer_cleanup(fd);
    return -1;
}

/* A SET for a peer is ordered against requests for all peers, and no others. */
static netsnmp_handler_registration *
smux_create_registration(const char *name, Netsnmp_Node_Handler *method, const oid *root,
                         size_t length, int modes)
{
    netsnmp_handler_registration *reg =
        netsnmp_create_handler_registration(name, method, root, length, modes);

    if (reg) {
        reg->handler->flags |= MIB_HANDLER_OWN_STATE;
        reg->handler->myvoid = &smux_links;
    }
    return reg;
}

/* Before a registration is freed, ends the requests that point to it. */
static void
smux_abandon(const smux_reg *reg)
{
    static netsnmp_session leaving;
    netsnmp_subtree *range, *subtree;

    for (range = netsnmp_subtree_find_first(""); range; range = range->next)
        for (subtree = range; subtree; subtree = subtree->children)
            if (subtree->label_a && strcmp(subtree->label_a, "smux") == 0 &&
                netsnmp_oid_equals(subtree->name_a, subtree->namelen, reg->sr_name,
                                   reg->sr_name_len) == 0)
                subtree->session = &leaving;
    while (netsnmp_remove_delegated_requests_for_session(&leaving))
        continue;
}

/* First of all when a peer goes.  Returns 0 if there is no more to clean up. */
static int
smux_remove_link(int fd)
{
    smux_link      *link = smux_link_of(fd), **at = &smux_links;
    const smux_reg *reg;
    int             was_open;

    if (!link)
        return !netsnmp_stream_has_backlogs();
    while (*at != link)
        at = &(*at)->next;
    *at = link->next;
    smux_set_alarm(link, 0);
    for (reg = ActiveRegs; reg; reg = reg->sr_next)
        if (reg->sr_fd == fd)
            smux_abandon(reg);
    while (link->calls)
        smux_end_call(link, smux_first_request(link), SNMP_ERR_GENERR);
    netsnmp_stream_closing(fd);
    was_open = link->is_open;
    if (!was_open)
        close(fd);
    free(link);
    return was_open;
}

#endif /* SMUX_LINKS_H */
