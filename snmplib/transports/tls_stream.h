/*
 * TLS over TCP that never waits for the peer, in a program that has backlogs.  OpenSSL reads
 * from a non-blocking socket.  It writes to memory, and that goes the way of any stream's
 * output.  A handshake advances whenever the socket is readable.  Such a transport gets its own
 * f_recv and f_send.
 */
#ifndef NETSNMP_TLS_STREAM_H
#define NETSNMP_TLS_STREAM_H

#include "../stream_backlog.h"
#include "../stream_reconnect.h"

/* Among the flags of _netsnmpTLSBaseData. */
#define TLS_NEVER_WAITS 0x4000
#define TLS_SHAKING_HANDS 0x2000

#define LONGEST_HANDSHAKE_SECONDS 60
#define MOST_BYTES_BEFORE_HANDSHAKE (4 << 20)

/* Kept with the client's SSL_CTX. */
typedef struct tls_client {
    struct addrinfo *addresses, *next_address;
    BIO            *unsent;     /* until the server has shown who it is */
    struct timeval  began;
    _netsnmp_verify_info verify_info;
} tls_client;

static tls_client *
tls_client_of(const _netsnmpTLSBaseData *tls)
{
    return tls->ssl_context ? (tls_client *) SSL_CTX_get_app_data(tls->ssl_context) : NULL;
}

/* Sends what OpenSSL has written.  Returns 0 if the connection has failed. */
static int
tls_flush(netsnmp_transport *t)
{
    BIO            *written = SSL_get_wbio(((_netsnmpTLSBaseData *) t->data)->ssl);
    char           *bytes = NULL;
    long            size = written ? BIO_get_mem_data(written, &bytes) : 0;
    int             is_sound = size <= 0 || netsnmp_stream_send(t->sock, bytes, (int) size) >= 0;

    if (size > 0)
        (void) BIO_reset(written);
    return is_sound;
}

static int
tls_wants_input(SSL *ssl, int result)
{
    return SSL_get_error(ssl, result) == SSL_ERROR_WANT_READ;
}

/* Before the SSL is freed, since some versions would free its verify_info with it. */
static void
tls_take_back_verify_info(SSL *ssl)
{
    if (ssl)
        SSL_set_ex_data(ssl, tls_get_verify_info_index(), NULL);
}

/* Returns 0 without memory. */
static int
tls_start_afresh(_netsnmpTLSBaseData *tls)
{
    tls_client     *client = tls_client_of(tls);
    SSL            *ssl = SSL_new(tls->ssl_context);

    if (!ssl)
        return 0;
    tls_take_back_verify_info(tls->ssl);
    SSL_free(tls->ssl);
    tls->ssl = ssl;
    tls->flags = (tls->flags & ~NETSNMP_TLSBASE_CERT_FP_VERIFIED) | TLS_SHAKING_HANDS;
    if (client) {
        client->verify_info.flags = 0;
        SSL_set_ex_data(ssl, tls_get_verify_info_index(), &client->verify_info);
        netsnmp_get_monotonic_clock(&client->began);
    }
    return 1;
}

/* Returns whether a client's handshake is under way. */
static int
tls_greet(netsnmp_transport *t)
{
    SSL            *ssl = ((_netsnmpTLSBaseData *) t->data)->ssl;

    SSL_set_bio(ssl, BIO_new_socket(t->sock, BIO_NOCLOSE), BIO_new(BIO_s_mem()));
    ERR_clear_error();
    return tls_wants_input(ssl, SSL_connect(ssl)) && tls_flush(t);
}

/* Tries the addresses that are left.  Returns whether a handshake is under way. */
static int
tls_connect(netsnmp_transport *t)
{
    _netsnmpTLSBaseData *tls = t->data;
    tls_client     *client = tls_client_of(tls);
    const struct addrinfo *address;

    while ((address = client->next_address) != NULL && tls_start_afresh(tls)) {
        client->next_address = address->ai_next;
        netsnmp_socketbase_close(t);
        if (netsnmp_stream_connect_again(t, address->ai_addr, address->ai_addrlen) && tls_greet(t))
            return 1;
    }
    snmp_increment_statistic(STAT_TLSTM_SNMPTLSTMSESSIONOPENERRORS);
    netsnmp_stream_report_loss(t);
    netsnmp_socketbase_close(t);
    return 0;
}

/* Returns 0 unless the peer is who it should be.  Nothing is sent or read before. */
static int
tls_finish_handshake(_netsnmpTLSBaseData *tls)
{
    tls_client     *client = tls_client_of(tls);
    char           *bytes;
    long            size;

    if ((client ? netsnmp_tlsbase_verify_server_cert :
         netsnmp_tlsbase_verify_client_cert)(tls->ssl, tls) != SNMPERR_SUCCESS) {
        snmp_log(LOG_ERR, "tlstcp: the peer's certificate is not accepted\n");
        snmp_increment_statistic(client ? STAT_TLSTM_SNMPTLSTMSESSIONUNKNOWNSERVERCERTIFICATE :
                                 STAT_TLSTM_SNMPTLSTMSESSIONINVALIDCLIENTCERTIFICATES);
        return 0;
    }
    tls->flags &= ~TLS_SHAKING_HANDS;
    if (!client) {
        snmp_increment_statistic(STAT_TLSTM_SNMPTLSTMSESSIONACCEPTS);
    } else if ((size = BIO_get_mem_data(client->unsent, &bytes)) > 0) {
        SSL_write(tls->ssl, bytes, (int) size);
        (void) BIO_reset(client->unsent);
    }
    return 1;
}

/* Returns 1 if SSL_read() would not wait, and otherwise what f_recv is to return. */
static int
tls_await_record(netsnmp_transport *t)
{
    _netsnmpTLSBaseData *tls = t->data;
    int             result = 1, is_sound;
    char            first;

    ERR_clear_error();
    if (tls->flags & TLS_SHAKING_HANDS) {
        result = SSL_do_handshake(tls->ssl);
        if (result > 0 && !tls_finish_handshake(tls))
            return -1;
    }
    if (result > 0)
        result = SSL_peek(tls->ssl, &first, 1);
    is_sound = result > 0 || tls_wants_input(tls->ssl, result);
    if (!is_sound && SSL_get_error(tls->ssl, result) == SSL_ERROR_SSL)
        _openssl_log_error(result, tls->ssl, "tlstcp");
    tls_flush(t);
    if (result > 0)
        return 1;
    if (!is_sound && !((tls->flags & TLS_SHAKING_HANDS) && tls_client_of(tls) && tls_connect(t)))
        return -1;
    t->flags |= NETSNMP_TRANSPORT_FLAG_EMPTY_PKT;
    return 0;
}

/* As SSL_write().  A client makes a new connection in place of one that has failed. */
static int
tls_write(netsnmp_transport *t, const void *message, int size)
{
    _netsnmpTLSBaseData *tls = t->data;
    tls_client     *client = tls_client_of(tls);
    struct timeval  now;

    ERR_clear_error();
    if (t->sock >= 0 && !(tls->flags & TLS_SHAKING_HANDS) &&
        SSL_write(tls->ssl, message, size) > 0 && tls_flush(t))
        return size;
    if (!client)
        return -1;
    netsnmp_get_monotonic_clock(&now);
    if (t->sock < 0 || !(tls->flags & TLS_SHAKING_HANDS) ||
        now.tv_sec - client->began.tv_sec > LONGEST_HANDSHAKE_SECONDS) {
        netsnmp_stream_report_loss(t);
        snmp_increment_statistic(STAT_TLSTM_SNMPTLSTMSESSIONOPENS);
        (void) BIO_reset(client->unsent);
        client->next_address = client->addresses;
        errno = ENOTCONN;
        if (!tls_connect(t))
            return -1;
    }
    errno = ENOBUFS;
    return BIO_pending(client->unsent) < MOST_BYTES_BEFORE_HANDSHAKE ?
        BIO_write(client->unsent, message, size) : -1;
}

static int
tls_recv(netsnmp_transport *t, void *message, int size, void **opaque, int *opaque_length)
{
    _netsnmpTLSBaseData *tls = t->data;
    netsnmp_tmStateReference *state;
    int             result = tls && tls->ssl && t->sock >= 0 ? tls_await_record(t) : -1;

    if (result <= 0)
        return result;
    result = SSL_read(tls->ssl, message, size);
    if (result <= 0 || (state = SNMP_MALLOC_TYPEDEF(netsnmp_tmStateReference)) == NULL)
        return -1;
    MAKE_MEM_DEFINED(message, result);
    memcpy(state->transportDomain, t->domain, t->domain_length * sizeof(oid));
    state->transportDomainLen = t->domain_length;
    state->have_addresses = 1;
    if (tls->addr)
        state->addresses = *tls->addr;
    return netsnmp_tlsbase_wrapup_recv(state, tls, opaque, opaque_length) == SNMPERR_SUCCESS ?
        result : -1;
}

static int
tls_send(netsnmp_transport *t, const void *message, int size, void **opaque, int *opaque_length)
{
    _netsnmpTLSBaseData *tls = t->data;
    const netsnmp_tmStateReference *state = opaque ? *opaque : NULL;

    if (!state || !opaque_length || *opaque_length != (int) sizeof(*state)) {
        snmp_log(LOG_ERR, "tlstcp: a message is not sent, since its security model is not tsm\n");
        snmp_increment_statistic(STAT_TLSTM_SNMPTLSTMSESSIONINVALIDCACHES);
        return -1;
    }
    if (!tls || !tls->ssl)
        return -1;
    /* A client's answers come under the name that it first asked with. */
    if (tls_client_of(tls) && !tls->securityName && state->securityNameLen)
        tls->securityName = strdup(state->securityName);
    return tls_write(t, message, size);
}

static void
tls_never_wait(netsnmp_transport *t)
{
    ((_netsnmpTLSBaseData *) t->data)->flags |= TLS_NEVER_WAITS;
    t->f_recv = tls_recv;
    t->f_send = tls_send;
}

/* As f_accept, but leaves the handshake for later.  It passes to the copy of the transport. */
static int
tls_accept(netsnmp_transport *t)
{
    _netsnmpTLSBaseData *tls = t->data;
    netsnmp_sockaddr_storage peer;
    socklen_t       length = sizeof(peer);
    int             sock = (int) accept(t->sock, &peer.sa, &length);
    BIO            *input = sock < 0 ? NULL : BIO_new_socket(sock, BIO_CLOSE);

    if (!input || !tls_start_afresh(tls)) {
        if (sock >= 0)
            snmp_log(LOG_ERR, "tlstcp: TLS cannot be set up for a new connection\n");
        BIO_free(input);
        return -1;
    }
    if (tls->addr)
        tls->addr->remote_addr = peer;
    (void) BIO_set_close(input, BIO_NOCLOSE);
    netsnmp_set_non_blocking_mode(sock, TRUE);
    SSL_set_bio(tls->ssl, input, BIO_new(BIO_s_mem()));
    SSL_set_accept_state(tls->ssl);
    tls_never_wait(t);
    return sock;
}

/* In place of connecting.  Fails only for a name that has no address, or without memory. */
static netsnmp_transport *
tls_open_kept(netsnmp_transport *t)
{
    _netsnmpTLSBaseData *tls = t->data;
    tls_client     *client = SNMP_MALLOC_TYPEDEF(tls_client);
    struct addrinfo hints;
    char            host[256], *port;

    strlcpy(host, tls->addr_string, sizeof(host));
    if ((port = strrchr(host, ':')) != NULL)
        *port++ = '\0';
    host[strcspn(host, "]")] = '\0';
    memset(&hints, 0, sizeof(hints));
    hints.ai_socktype = SOCK_STREAM;
    if (!client || getaddrinfo(host + (host[0] == '['), port, &hints, &client->addresses) != 0) {
        snmp_log(LOG_ERR, "tlstcp: no address is known for %s\n", tls->addr_string);
        free(client);
        return NULL;
    }
    free(t->remote);
    t->remote = strdup(tls->addr_string);
    t->remote_length = (int) strlen(tls->addr_string) + 1;
    tls_never_wait(t);
    SSL_CTX_set_app_data(tls->ssl_context, client);
    client->unsent = BIO_new(BIO_s_mem());
    client->next_address = client->addresses;
    /* Making the transport may have begun the first connection. */
    if (t->sock < 0 || !tls_start_afresh(tls) || !tls_greet(t))
        tls_connect(t);
    return t;
}

/* After SSL_shutdown().  Returns whether the transport is kept for another connection. */
static int
tls_hang_up(netsnmp_transport *t)
{
    _netsnmpTLSBaseData *tls = t->data;
    tls_client     *client = tls_client_of(tls);

    if (tls->ssl && t->sock >= 0)
        tls_flush(t);
    if (!client)
        return 0;
    if (t->flags & NETSNMP_TRANSPORT_FLAG_KEPT)
        return 1;
    tls_take_back_verify_info(tls->ssl);
    freeaddrinfo(client->addresses);
    BIO_free(client->unsent);
    free(client);
    return 0;
}

#endif /* NETSNMP_TLS_STREAM_H */
