/* HEADER A user is found without trying each */

#include "../support/counted_search.h"

static struct usmUser *
add(const char *engine, const char *name)
{
    struct usmUser *user = usm_create_user();

    user->engineIDLen = strlen(engine);
    user->engineID = *engine ? (u_char *) strdup(engine) : NULL;
    user->name = strdup(name);
    usm_add_user(user);
    return user;
}

static struct usmUser *
get(const char *engine, const char *name)
{
    return usm_get_user(*engine ? (const u_char *) engine : NULL, strlen(engine), name);
}

/* Counts the users of this engine and name. */
static int
scan(const char *engine, const char *name, struct usmUser **found)
{
    struct usmUser *user;
    int             count = 0;

    *found = NULL;
    for (user = usm_get_userList(); user; user = user->next)
        if (user->engineIDLen == strlen(engine) && !strcmp(user->name, name) &&
            (!*engine || !memcmp(user->engineID, engine, user->engineIDLen))) {
            *found = user;
            count++;
        }
    return count;
}

int
main(void)
{
    struct usmUser *user, *added;
    char            engine[8], name[16];
    int             step, wrong = 0, found = 0;

    for (step = 0; step < 30000; step++) {
        random_name(engine, 2);
        random_name(name, 3);
        added = below(4) ? NULL : add(engine, name);
        wrong += scan(engine, name, &user) > 1 || (added && user != added);
        wrong += get(engine, name) != user;
        found += user != NULL;
        if (!user || below(3))
            continue;
        /* Freeing alone takes a user out of the list, unless it is the first. */
        if (!user->prev || below(2))
            usm_remove_user(user);
        usm_free_user(user);
    }
    OKF(wrong == 0 && found > 5000, ("%d wrong answers, and %d users found", wrong, found));

    comparisons = 0;
    for (step = 0; step < MANY; step++) {
        snprintf(name, sizeof(name), "u%d", step);
        user = add("engine", name);
    }
    CHECK_FEW_COMPARISONS("adding each user", MANY * 100UL);
    comparisons = 0;
    OK(get("engine", name) == user && !get("engine", "stranger"), "the last user is found");
    CHECK_FEW_COMPARISONS("finding it and missing another", 100);

    PLAN(__test_counter);
    return 0;
}
