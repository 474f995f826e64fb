#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

/* The dialect of `ignoremount -r' is the one that stock would have in this build. */
#ifdef HAVE_PCRE_H
#include <pcre.h>
#else
#include <regex.h>
#endif

#include "ignored.h"

typedef struct netsnmp_mirror_ignored {
    struct netsnmp_mirror_ignored *next;
    char           *path;       /* or else the pattern applies */
#ifdef HAVE_PCRE_H
    pcre           *pattern;
#else
    regex_t         pattern;
#endif
} ignored;

#ifdef HAVE_PCRE_H
static int
compile(ignored *rule, const char *text, char *error, size_t size)
{
    const char     *cause;
    int             offset;

    rule->pattern = pcre_compile(text, 0, &cause, &offset, NULL);
    if (!rule->pattern)
        strlcpy(error, cause, size);
    return rule->pattern != NULL;
}

#define MATCHES(rule, path) \
    (pcre_exec((rule)->pattern, NULL, path, (int) strlen(path), 0, 0, NULL, 0) >= 0)
#define FREE_PATTERN(rule) pcre_free((rule)->pattern)
#else
static int
compile(ignored *rule, const char *text, char *error, size_t size)
{
    int             rc = regcomp(&rule->pattern, text, REG_NOSUB);

    if (rc != 0)
        regerror(rc, &rule->pattern, error, size);
    return rc == 0;
}

#define MATCHES(rule, path) (regexec(&(rule)->pattern, path, 0, NULL, 0) == 0)
#define FREE_PATTERN(rule) regfree(&(rule)->pattern)
#endif

void
netsnmp_mirror_ignored_add(ignored **list, const char *token, char *line)
{
    char           *rest, *word = strtok_r(line, " \t", &rest);
    int             is_pattern = word && strcmp(word, "-r") == 0;
    char            error[128] = "out of memory";
    ignored        *rule;

    if (is_pattern)
        word = strtok_r(NULL, " \t", &rest);
    if (!word) {
        netsnmp_config_error("%s takes a path, or -r and a regular expression", token);
        return;
    }
    rule = calloc(1, sizeof(*rule));
    if (!rule || !(is_pattern ? compile(rule, word, error, sizeof(error)) :
                   (rule->path = strdup(word)) != NULL)) {
        netsnmp_config_error("%s cannot use \"%s\": %s", token, word, error);
        free(rule);
        return;
    }
    rule->next = *list;
    *list = rule;
}

void
netsnmp_mirror_ignored_clear(ignored **list)
{
    ignored        *rule;

    while ((rule = *list) != NULL) {
        *list = rule->next;
        if (!rule->path)
            FREE_PATTERN(rule);
        free(rule->path);
        free(rule);
    }
}

int
netsnmp_mirror_is_ignored(const ignored *list, const char *path)
{
    while (list && !(list->path ? strcmp(list->path, path) == 0 : MATCHES(list, path)))
        list = list->next;
    return list != NULL;
}
