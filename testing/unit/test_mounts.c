/* For how long a path keeps its index, and what a failure costs. */

#include <errno.h>

#include "instance.h"

#include "netlink-mirror/host/mounts/space.h"

#define NAME_SIZE 16
#define NONE (-1)
#define FAILS (-2)

static netsnmp_mirror_mount_settings mount_settings;

/*
 * In the place of host/mounts/read/mountinfo.c: the kernel has "/" and a range of numbered
 * paths, each on a device of the same name.
 */

static struct {
    unsigned        first, count;
    int             changed, error;
} host;

int
netsnmp_mirror_mountinfo_read(netsnmp_mirror_mountinfo *info)
{
    if (host.error)
        return -host.error;
    info->text = calloc(host.count + 1, NAME_SIZE);
    info->lines = calloc(host.count + 1, sizeof(*info->lines));
    if (!info->text || !info->lines)
        return -ENOMEM;
    for (; info->count <= host.count; info->count++) {
        netsnmp_mirror_mount_line *line = &info->lines[info->count];

        line->path = line->device = line->type = info->text + info->count * NAME_SIZE;
        snprintf(line->path, NAME_SIZE, info->count ? "/%u" : "/",
                 host.first + (unsigned) info->count - 1);
    }
    return 0;
}

void
netsnmp_mirror_mountinfo_clear(netsnmp_mirror_mountinfo *info)
{
    free(info->text);
    free(info->lines);
    memset(info, 0, sizeof(*info));
}

int
netsnmp_mirror_mountinfo_open(void)
{
    return -1;
}

int
netsnmp_mirror_mountinfo_changed(int fd)
{
    int             changed = host.changed;

    (void) fd;
    host.changed = 0;
    return changed;
}

static int
ignores(const char *path)
{
    (void) path;
    return 0;
}

static void
get_traits(const netsnmp_mirror_mount_line *line, netsnmp_mirror_fs_traits *traits)
{
    (void) line;
    *traits = (netsnmp_mirror_fs_traits) { .type = 1, .listed = 1 };
}

static long
index_of(const char *name)
{
    netsnmp_mirror_query query;
    long            index = NONE;

    run_for(&loop, MS(2));
    query = new_query();
    netsnmp_mirror_mount_of_device(&query, name, &index, NULL);
    while (query.wait_until) {
        run_for(&loop, MS(1));
        query.now = fake_clock.now;
        query.wait_until = 0;
        index = NONE;
        netsnmp_mirror_mount_of_device(&query, name, &index, NULL);
    }
    return query.failed ? FAILS : index;
}

static void
mount_range(unsigned first, unsigned count)
{
    host.first = first;
    host.count = count;
    host.changed = 1;
    assert_int_equal(index_of("/"), 1 + mount_settings.disk_count);
}

static int
setup(void **state)
{
    int             rc = instance_setup(state);

    memset(&host, 0, sizeof(host));
    mount_settings = (netsnmp_mirror_mount_settings) {
        .edition = 1, .all_disks = 1, .ignores = ignores, .get_traits = get_traits
    };
    netsnmp_mirror_mount_config = &mount_settings;
    return rc;
}

static void
a_path_keeps_its_index_for_a_bounded_time(void **state)
{
    (void) state;
    mount_range(7, 1);
    mount_range(7, 0);
    assert_int_equal(index_of("/7"), NONE);
    run_for(&loop, NETSNMP_MIRROR_GONE_TIME - SECONDS(1));
    mount_range(7, 1);
    assert_int_equal(index_of("/7"), 2);

    mount_range(7, 0);
    run_for(&loop, NETSNMP_MIRROR_GONE_TIME + SECONDS(1));
    mount_range(7, 1);
    assert_int_equal(index_of("/7"), 3);
}

static void
the_path_of_a_disk_line_is_never_forgotten(void **state)
{
    char            path[] = "/7";
    netsnmp_mirror_disk_line line = { path, { -1, -1 } };

    (void) state;
    mount_settings.disks = &line;
    mount_settings.disk_count = 1;
    mount_range(7, 1);
    mount_range(7, 0);
    run_for(&loop, 2 * NETSNMP_MIRROR_GONE_TIME);
    mount_range(7, 1);
    assert_int_equal(index_of("/7"), 1);
}

static void
only_so_many_paths_that_have_gone_are_kept(void **state)
{
    size_t          held = 0;
    unsigned        round;

    (void) state;
    for (round = 0; round < 30; round++) {
        mount_range(100000 + round * 1000, 1000);
        if (round == 9)
            held = heap.bytes;
    }
    assert_in_range(heap.bytes, 0, held + held / 10);
    mount_range(128000, 1);
    assert_int_equal(index_of("/128000"), 28002);
    mount_range(100000, 1);
    assert_int_equal(index_of("/100000"), 30002);
}

static void
an_unannounced_change_shows_once_the_list_is_old(void **state)
{
    (void) state;
    mount_range(7, 1);
    host.count = 2;
    assert_int_equal(index_of("/8"), NONE);
    run_for(&loop, SECONDS(5));
    assert_int_equal(index_of("/8"), 3);
}

static void
a_list_that_cannot_be_read_is_no_empty_list(void **state)
{
    (void) state;
    host.error = EMFILE;
    assert_int_equal(index_of("/"), FAILS);
    host.error = 0;
    run_for(&loop, SECONDS(1));
    mount_range(7, 1);
    host.error = EMFILE;
    mount_range(7, 0);
    assert_int_equal(index_of("/7"), 2);
}

static void
the_list_is_whole_again_after_a_lack_of_memory(void **state)
{
    unsigned        round, number;

    (void) state;
    mount_range(0, 0);
    heap.fail_one_in = 40;
    for (round = 0; round < 20; round++) {
        host.first = round * 100;
        host.count = 300;
        host.changed = 1;
        run_for(&loop, SECONDS(1));
        mount_settings.edition++;
        netsnmp_mirror_refresh(netns);
        index_of("/");
    }
    heap.fail_one_in = 0;
    run_for(&loop, SECONDS(1));
    for (number = 0; number < host.first + host.count; number++) {
        char            name[NAME_SIZE];

        snprintf(name, sizeof(name), "/%u", number);
        assert_int_equal(index_of(name) > 0, number >= host.first);
    }
}

#define test_case(f) cmocka_unit_test_setup_teardown(f, setup, instance_teardown)

int
main(void)
{
    const struct CMUnitTest tests[] = {
        test_case(a_path_keeps_its_index_for_a_bounded_time),
        test_case(the_path_of_a_disk_line_is_never_forgotten),
        test_case(only_so_many_paths_that_have_gone_are_kept),
        test_case(an_unannounced_change_shows_once_the_list_is_old),
        test_case(a_list_that_cannot_be_read_is_no_empty_list),
        test_case(the_list_is_whole_again_after_a_lack_of_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
