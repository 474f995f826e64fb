/*
 * A varbind and the buffer for a datagram are too large for malloc's fast
 * paths, and in glibc each such call empties those paths for the small blocks
 * too.  So the few that a request needs are kept for the next.  They remain
 * malloc's blocks, which free() takes as well.  A thread owns the spare that it
 * has exchanged.  AddressSanitizer has to see every free().
 */
#ifndef SPARE_BLOCKS_H
#define SPARE_BLOCKS_H

#if defined(__ELF__) && defined(__ATOMIC_ACQ_REL) && !defined(__SANITIZE_ADDRESS__)

#define SPARES 4

typedef struct spare_blocks {
    void           *block[SPARES];
} spare_blocks;

/* Weak, so that the library's files share one of each. */
spare_blocks    spare_varbinds __attribute__((weak, visibility("hidden")));
spare_blocks    spare_datagrams __attribute__((weak, visibility("hidden")));

NETSNMP_STATIC_INLINE void *
take_block(spare_blocks *spares, size_t size)
{
    void           *block = NULL;
    int             i;

    for (i = 0; !block && i < SPARES; i++)
        if (__atomic_load_n(&spares->block[i], __ATOMIC_RELAXED))
            block = __atomic_exchange_n(&spares->block[i], NULL, __ATOMIC_ACQ_REL);
    return block ? block : malloc(size);
}

NETSNMP_STATIC_INLINE void
keep_block(spare_blocks *spares, void *block)
{
    int             i;

    for (i = 0; block && i < SPARES; i++)
        if (!__atomic_load_n(&spares->block[i], __ATOMIC_RELAXED))
            block = __atomic_exchange_n(&spares->block[i], block, __ATOMIC_ACQ_REL);
    free(block);
}

#else
#define take_block(spares, size)        malloc(size)
#define keep_block(spares, block)       free(block)
#endif

NETSNMP_STATIC_INLINE netsnmp_variable_list *
take_empty_varbind(void)
{
    void           *var = take_block(&spare_varbinds, sizeof(netsnmp_variable_list));

    return (netsnmp_variable_list *) (var ? memset(var, 0, sizeof(netsnmp_variable_list)) : NULL);
}

#endif                          /* SPARE_BLOCKS_H */
