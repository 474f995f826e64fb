/* The mirror's directives in snmpd.conf. */
#ifndef NETSNMP_MIRROR_SETTINGS_H
#define NETSNMP_MIRROR_SETTINGS_H

typedef struct netsnmp_mirror_settings {
    int             enabled;    /* netlinkMirror, as it was at start-up */
    int             routes_always;      /* netlinkRoutes */
} netsnmp_mirror_settings;

extern netsnmp_mirror_settings netsnmp_mirror_config;

void            netsnmp_mirror_register_settings(void);

/* The one line that says why the loaders serve. */
void            netsnmp_mirror_log_fallback(const char *reason);

/* For a directive that asks for what only the mirror can do. */
void            netsnmp_mirror_warn_if_inactive(const char *token);

/*
 * For directives.  Copies the line's only word, less quotes and any comment;
 * it is empty when the line holds more.
 */
void            netsnmp_mirror_only_word(const char *line, char *word,
                                         size_t size);
/* 1, 0, or -1 for a word that is no boolean. */
int             netsnmp_mirror_boolean(const char *word);
/* 0 or 1 for the first or second word; else reports the line and gives -1. */
int             netsnmp_mirror_choice(const char *token, const char *line,
                                      const char *first, const char *second);

#endif                          /* NETSNMP_MIRROR_SETTINGS_H */
