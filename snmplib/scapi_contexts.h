/*
 * OpenSSL 3 looks an algorithm up by name, under locks, for each new context.
 * That takes longer than signing or encrypting a message, so the last context
 * of each kind is kept for the next.  A thread takes a spare for itself, and
 * one that finds none makes its own.
 *
 * A spare holds a key and a reference into OpenSSL, which a library must not
 * keep behind its caller's back.  So nothing is kept until the program calls
 * sc_keep_contexts(), and snmp_shutdown() ends it.
 */
#ifndef SCAPI_CONTEXTS_H
#define SCAPI_CONTEXTS_H

#if defined(NETSNMP_USE_OPENSSL) && OPENSSL_VERSION_NUMBER >= 0x30000000L && \
    defined(__ATOMIC_ACQ_REL)

#include <openssl/core_names.h>

#define SWAP_SPARE(spare, context) __atomic_exchange_n(&(spare), context, __ATOMIC_ACQ_REL)

typedef struct keyed_hmac {
    EVP_MAC_CTX    *context;
    const EVP_MD   *digest;
    size_t          key_length;
    u_char          key[EVP_MAX_MD_SIZE];
} keyed_hmac;

static int      keeping_contexts;
static keyed_hmac *spare_hmac;
static EVP_CIPHER_CTX *spare_cipher;

static void
free_hmac(keyed_hmac *hmac)
{
    if (hmac)
        EVP_MAC_CTX_free(hmac->context);
    OPENSSL_clear_free(hmac, sizeof(*hmac));
}

static keyed_hmac *
new_hmac(void)
{
    keyed_hmac     *hmac = (keyed_hmac *) OPENSSL_zalloc(sizeof(*hmac));
    EVP_MAC        *algorithm = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);

    if (hmac && algorithm)
        hmac->context = EVP_MAC_CTX_new(algorithm);
    EVP_MAC_free(algorithm);
    return hmac;
}

static int
start_hmac(keyed_hmac *hmac, const EVP_MD *digest, const u_char *key, size_t key_length)
{
    OSSL_PARAM      settings[] = { OSSL_PARAM_END, OSSL_PARAM_END };

    if (digest != hmac->digest)
        settings[0] = OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST,
            NETSNMP_REMOVE_CONST(char *, EVP_MD_get0_name(digest)), 0);
    /* Before 3.0.3, OpenSSL could not start again without being given the key. */
    else if (OPENSSL_VERSION_NUMBER >= 0x30000030L && key_length == hmac->key_length &&
             CRYPTO_memcmp(key, hmac->key, key_length) == 0)
        return EVP_MAC_init(hmac->context, NULL, 0, NULL);
    hmac->digest = digest;
    hmac->key_length = key_length;
    memcpy(hmac->key, key, key_length);
    return EVP_MAC_init(hmac->context, key, key_length, settings);
}

/* Does what HMAC() does, and leaves to it what fails here. */
static u_char  *
sc_hmac(const EVP_MD *digest, const u_char *key, u_int key_length,
        const u_char *message, size_t message_length, u_char *mac, u_int *mac_length)
{
    keyed_hmac     *hmac = SWAP_SPARE(spare_hmac, NULL);
    size_t          length;

    if (!hmac && keeping_contexts)
        hmac = new_hmac();
    if (hmac && hmac->context && key_length <= sizeof(hmac->key) &&
        start_hmac(hmac, digest, key, key_length) &&
        EVP_MAC_update(hmac->context, message, message_length) &&
        EVP_MAC_final(hmac->context, mac, &length, *mac_length)) {
        *mac_length = (u_int) length;
        free_hmac(SWAP_SPARE(spare_hmac, hmac));
        return mac;
    }
    free_hmac(hmac);
    return HMAC(digest, key, (int) key_length, message, message_length, mac, mac_length);
}

#ifdef HAVE_AES
/* Sets *cipher to NULL if the context has it already: naming it would start afresh. */
static EVP_CIPHER_CTX *
sc_take_cipher_context(const EVP_CIPHER **cipher)
{
    EVP_CIPHER_CTX *context = SWAP_SPARE(spare_cipher, NULL);

    if (!context)
        return EVP_CIPHER_CTX_new();
    if (EVP_CIPHER_CTX_get_nid(context) == EVP_CIPHER_get_nid(*cipher))
        *cipher = NULL;
    return context;
}

static void
sc_keep_cipher_context(EVP_CIPHER_CTX *context)
{
    EVP_CIPHER_CTX_free(keeping_contexts ? SWAP_SPARE(spare_cipher, context) : context);
}
#endif                          /* HAVE_AES */

static int
stop_keeping_contexts(int major, int minor, void *server_argument, void *client_argument)
{
    (void) major, (void) minor, (void) server_argument, (void) client_argument;
    keeping_contexts = 0;
    free_hmac(SWAP_SPARE(spare_hmac, NULL));
    EVP_CIPHER_CTX_free(SWAP_SPARE(spare_cipher, NULL));
    return SNMPERR_SUCCESS;
}

static void
start_keeping_contexts(void)
{
    keeping_contexts = snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_SHUTDOWN,
                                              stop_keeping_contexts, NULL) == SNMPERR_SUCCESS;
}

#else
#define start_keeping_contexts()        ((void) 0)
#define sc_hmac                         HMAC
#define sc_take_cipher_context(cipher)  EVP_CIPHER_CTX_new()
#define sc_keep_cipher_context          EVP_CIPHER_CTX_free
#endif

#endif                          /* SCAPI_CONTEXTS_H */
