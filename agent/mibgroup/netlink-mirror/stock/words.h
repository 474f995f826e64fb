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

/* 0 or 1 for the first or second word; else reports the line and gives -1. */
static inline int
netsnmp_mirror_parse_choice(const char *token, const char *line, const char *first,
                            const char *second)
{
    char            word[32];

    netsnmp_mirror_only_word(line, word, sizeof(word));
    if (!strcasecmp(word, first))
        return 0;
    if (!strcasecmp(word, second))
        return 1;
    netsnmp_config_error("%s takes %s or %s, not \"%s\"", token, first, second,
                         line);
    return -1;
}

/* Finds the next word of a list, and returns its length: 0 at the end or at a comment. */
static inline size_t
netsnmp_mirror_next_word(const char **word, size_t last_length)
{
    static const char separators[] = " \t\r\n\v\f,\"'";

    *word += last_length;
    *word += strspn(*word, separators);
    return **word == '#' ? 0 : strcspn(*word, separators);
}

static inline int
netsnmp_mirror_is_word(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

/* 0 unless the word is a number from 1 to the most. */
static inline unsigned long
netsnmp_mirror_count_in(const char *word, unsigned long most)
{
    unsigned long   number = strtoul(word, NULL, 10);

    return word[strspn(word, "0123456789")] || number > most ? 0 : number;
}

#endif                          /* NETSNMP_MIRROR_WORDS_H */
