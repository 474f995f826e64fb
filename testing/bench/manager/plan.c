/* Reads the plan that plan.h describes. */

#include "plan.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct line {
    unsigned        number;
    char           *rest;
};

void *
array_grow(void *array, size_t count, size_t element_size)
{
    /* The capacity is the next power of two, so nobody has to keep it. */
    if (count & (count - 1))
        return array;
    array = realloc(array, (count ? 2 * count : 1) * element_size);
    if (!array)
        err(EXIT_FAILURE, "realloc");
    return array;
}

static char *
next_word(struct line *line)
{
    return strtok_r(NULL, " \t\n", &line->rest);
}

static long
read_number(struct line *line, const char *what)
{
    char           *word = next_word(line), *end = NULL;
    long            value = word ? strtol(word, &end, 10) : -1;

    if (value < 0 || value > INT_MAX || *end)
        errx(EXIT_FAILURE, "plan line %u: bad %s", line->number, what);
    return value;
}

static void
read_names(struct line *line, struct step *step)
{
    char           *word;

    while ((word = next_word(line))) {
        struct name    *name;

        step->names = array_grow(step->names, step->name_count, sizeof(*name));
        name = &step->names[step->name_count++];
        name->len = MAX_OID_LEN - 1;    /* "each" appends an index */
        if (!read_objid(word, name->ids, &name->len))
            errx(EXIT_FAILURE, "plan line %u: bad OID %s", line->number, word);
    }
    if (step->name_count == 0 || step->name_count > STEP_MAX_OIDS)
        errx(EXIT_FAILURE, "plan line %u: a step takes 1 to %d OIDs",
             line->number, STEP_MAX_OIDS);
}

static struct step
read_step(struct line *line, const char *verb)
{
    struct step     step = { 0 };

    if (strcmp(verb, "get") == 0) {
        step.kind = STEP_GET;
    } else if (strcmp(verb, "next") == 0) {
        step.kind = STEP_NEXT;
    } else if (strcmp(verb, "set") == 0) {
        step.kind = STEP_SET;
        step.value = read_number(line, "value");
    } else if (strcmp(verb, "each") == 0) {
        step.kind = STEP_EACH;
    } else if (strcmp(verb, "walk") == 0) {
        step.kind = STEP_WALK;
        step.repetitions = read_number(line, "repetitions");
        step.limit = read_number(line, "limit");
    } else {
        errx(EXIT_FAILURE, "plan line %u: unknown step %s", line->number, verb);
    }
    read_names(line, &step);
    return step;
}

static struct script
read_manager(struct line *line)
{
    struct script   script = { 0 };

    script.timeout_us = read_number(line, "time-out");
    script.retries = read_number(line, "retries");
    script.interval_us = read_number(line, "interval");
    script.repeat = read_number(line, "repeat");
    return script;
}

struct script *
plan_read(FILE *input, size_t *script_count)
{
    struct script  *scripts = NULL;
    struct line     line = { 0 };
    char           *text = NULL;
    size_t          text_size = 0, count = 0;

    while (getline(&text, &text_size, input) >= 0) {
        const char     *verb = strtok_r(text, " \t\n", &line.rest);

        line.number++;
        if (!verb)
            continue;
        if (strcmp(verb, "manager") == 0) {
            scripts = array_grow(scripts, count, sizeof(*scripts));
            scripts[count++] = read_manager(&line);
        } else if (count == 0) {
            errx(EXIT_FAILURE, "plan line %u: a step before any manager",
                 line.number);
        } else {
            struct script  *last = &scripts[count - 1];

            last->steps = array_grow(last->steps, last->step_count,
                                     sizeof(*last->steps));
            last->steps[last->step_count++] = read_step(&line, verb);
        }
    }
    free(text);
    if (count == 0)
        errx(EXIT_FAILURE, "the plan names no manager");
    *script_count = count;
    return scripts;
}
