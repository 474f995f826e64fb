/* The words of a directive. */
#ifndef NETSNMP_MIRROR_WORDS_H
#define NETSNMP_MIRROR_WORDS_H

/* Copies the line's only word, less quotes and any comment; empty if there are more. */
static inline void
netsnmp_mirror_only_word(const char *line, char *word, size_t size)
{
    const char     *rest = copy_nword_const(line, word, (int) size);

    if (rest && *rest && *rest != '#')
        word[0] = '\0';
}

/* 1, 0, or -1 for a word that is no boolean. */
static inline int
netsnmp_mirror_boolean_of(const char *word)
{
    if (!strcasecmp(word, "yes") || !strcasecmp(word, "true") || !strcmp(word, "1"))
        return 1;
    if (!strcasecmp(word, "no") || !strcasecmp(word, "false") || !strcmp(word, "0"))
        return 0;
    return -1;
}

/* Sets *value and returns it; or reports the line, and returns -1. */
static inline int
netsnmp_mirror_parse_switch(const char *token, const char *line, int *value)
{
    char            word[32];
    int             read;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    read = netsnmp_mirror_boolean_of(word);
    if (read < 0)
        netsnmp_config_error("%s takes yes or no, not \"%s\"", token, line);
    else
        *value = read;
    return read;
}

#endif                          /* NETSNMP_MIRROR_WORDS_H */
