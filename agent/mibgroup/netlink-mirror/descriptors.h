/*
 * What a feature tells the core.  FOLDER/feature.c defines netsnmp_mirror_FOLDER_feature,
 * and configure lists those that are built.  Any member may be left out.
 */
#ifndef NETSNMP_MIRROR_DESCRIPTORS_H
#define NETSNMP_MIRROR_DESCRIPTORS_H

#include "request/front.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_directive {
    const char     *token;
    const char     *usage;      /* NULL if stock registers the token */
    void            (*parse)(const char *token, char *line);
    /* For a token of stock's: whether we read its lines now, and stock does not. */
    int             (*is_ours)(void);
    /* In place of parse, for yes or no.  It is no until a line says otherwise. */
    int            *opted_in;
} netsnmp_mirror_directive;

/* A table that is served wherever a module of stock's has registered it. */
typedef struct netsnmp_mirror_fronted {
    const netsnmp_mirror_table *table;
    const netsnmp_mirror_stock_module *module;  /* or NULL */
} netsnmp_mirror_fronted;

/* A read-only table that stock lacks.  It is registered while one of two conditions holds. */
typedef struct netsnmp_mirror_offered {
    const netsnmp_mirror_table *table;
    const int      *opted_in;
    int             (*is_wanted)(void);
    int             is_array;   /* of tables, up to one without a name */
} netsnmp_mirror_offered;

typedef struct netsnmp_mirror_feature {
    /* By which -I selects it.  Without one it goes with the tables of stock's. */
    const char     *name;
    /* Each list ends with a zeroed member. */
    const netsnmp_mirror_directive *directives;
    const netsnmp_mirror_fronted *fronted;
    const netsnmp_mirror_offered *offered;

    /* In this order, whether or not the mirror is in use: */
    /* Once, before any module of stock's is initialised. */
    void            (*setup)(void);
    /* Only if the mirror starts: its instance has yet to load.  Returns 0 or -errno. */
    int             (*open)(netsnmp_mirror_netns *netns);
    /* Each time that the configuration is about to be read: forget the last one. */
    void            (*before_config)(void);
    /* It has been read.  At the start the agent is still root, and has no thread. */
    void            (*configure)(int is_start);
    /* The tables have then been registered. */
    void            (*serve)(int is_start);
    /* A SIGHUP is about to free registrations, to which no request may point then. */
    void            (*before_reload)(void);
    void            (*stop)(void);

    /* Adds its figures for the health MIB. */
    void            (*report)(netsnmp_mirror_state *state);
} netsnmp_mirror_feature;

#define FEATURE(folder) extern const netsnmp_mirror_feature netsnmp_mirror_##folder##_feature;
NETSNMP_MIRROR_BUILT_FEATURES
#undef FEATURE

/* Those that are built and that -I leaves in, then NULL. */
extern const netsnmp_mirror_feature *netsnmp_mirror_features[];

/* Finds them, registers their directives and sets them up. */
void            netsnmp_mirror_setup_features(void);

/* Calls a member, such as serve, of each feature that has it. */
#define NETSNMP_MIRROR_TELL_FEATURES(member, arguments) \
    do { \
        const netsnmp_mirror_feature **each_; \
        for (each_ = netsnmp_mirror_features; *each_; each_++) \
            if ((*each_)->member) \
                (*each_)->member arguments; \
    } while (0)

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DESCRIPTORS_H */
