/* Limits, read from trees that are laid out as the kernel's are. */
#include "support/machine.h"

#include "support/path.h"
#include "unit.h"

#include <limits.h>

#define GIB ((uint64_t)1 << 30)
#define UNIFIED_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"

static void put(const char *path, const char *text)
{
    assert_true(file_make_folders(path_folder(path), 0700));
    write_text(path, text);
}

/* It has 64 GiB available. */
static struct machine machine_with(const char *memberships, const char *mounts)
{
    put("proc/meminfo", "MemTotal:       99999999 kB\nMemAvailable:   67108864 kB\n");
    put("proc/self/cgroup", memberships);
    put("proc/self/mountinfo", text_format("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n%s", mounts));
    return machine_find(".");
}

static unsigned unlimited_cores(void)
{
    return machine_cores(&(struct machine){0});
}

static void the_tightest_ancestor_counts(void **state)
{
    (void)state;
    const struct machine machine = machine_with("0::/slurm/job:7/task\n", UNIFIED_MOUNT);
    put("sys/fs/cgroup/slurm/job:7/task/memory.max", "max\n");
    put("sys/fs/cgroup/slurm/job:7/task/cpu.max", "max 100000\n");
    assert_int_equal(machine_available_memory(&machine), 64 * GIB);
    assert_int_equal(machine_cores(&machine), unlimited_cores());

    put("sys/fs/cgroup/slurm/job:7/memory.max", "8589934592\n");
    put("sys/fs/cgroup/slurm/job:7/memory.stat",
        "inactive_anon 5\nanon 1073741824\nfile 4294967296\nshmem 1073741824\n");
    put("sys/fs/cgroup/slurm/job:7/cpu.max", "150000 100000\n");
    assert_int_equal(machine_available_memory(&machine), 6 * GIB);
    assert_int_equal(machine_cores(&machine), 1);

    /* A wider limit, of which other jobs have left less. */
    put("sys/fs/cgroup/slurm/memory.high", "17179869184\n");
    put("sys/fs/cgroup/slurm/memory.stat", "anon 16106127360\n");
    assert_int_equal(machine_available_memory(&machine), GIB);
    put("sys/fs/cgroup/slurm/memory.stat", "anon 18000000000\n");
    assert_int_equal(machine_available_memory(&machine), 0);
}

static void version_1_is_read_beside_an_empty_version_2(void **state)
{
    (void)state;
    const struct machine machine =
        machine_with("5:cpuset:/other\n4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/\n",
                     "31 24 0:27 / /cg/unified rw - cgroup2 cgroup2 rw\n"
                     "32 24 0:28 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
                     "33 24 0:29 / /cg/the\\040memory rw - cgroup cgroup rw,memory\n"
                     "34 24 0:30 / /cg/cpu,cpuacct rw shared:9 - cgroup none rw,cpu,cpuacct\n");
    put("cg/the memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put("cg/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(machine_available_memory(&machine), 64 * GIB);
    assert_int_equal(machine_cores(&machine), unlimited_cores());

    put("cg/the memory/job/memory.limit_in_bytes", "4294967296\n");
    put("cg/the memory/job/memory.stat",
        "rss 0\nshmem 7\ntotal_cache 2147483648\ntotal_rss 1073741824\ntotal_shmem 0\n");
    put("cg/cpu,cpuacct/job/cpu.cfs_quota_us", "20000\n");
    assert_int_equal(machine_available_memory(&machine), 3 * GIB);
    assert_int_equal(machine_cores(&machine), 1);
}

static void a_container_sees_its_group_at_the_mount_point(void **state)
{
    (void)state;
    const struct machine machine = machine_with(
        "4:memory:/pod/abc\n", "33 24 0:29 /pod/abc /cg/memory ro - cgroup cgroup rw,memory\n"
                               "34 24 0:29 /pod/ab /neighbour ro - cgroup cgroup rw,memory\n");
    put("neighbour/memory.limit_in_bytes", "4096\n");
    put("cg/memory/memory.limit_in_bytes", "4294967296\n");
    assert_int_equal(machine_available_memory(&machine), 4 * GIB);
    put("cg/memory/memory.stat", "hierarchical_memory_limit 2147483648\n");
    assert_int_equal(machine_available_memory(&machine), 2 * GIB);
}

static void a_namespace_limits_only_what_is_inside_it(void **state)
{
    (void)state;
    put("sys/fs/cgroup/memory.max", "1073741824\n");
    const struct machine inside = machine_with("0::/\n", UNIFIED_MOUNT);
    assert_int_equal(machine_available_memory(&inside), GIB);
    const struct machine outside = machine_with("0::/../other\n", UNIFIED_MOUNT);
    assert_int_equal(machine_available_memory(&outside), 64 * GIB);
}

static void without_proc_the_machine_is_busy_and_full(void **state)
{
    (void)state;
    const struct machine machine = machine_find(".");
    assert_int_equal(machine_available_memory(&machine), 0);
    assert_int_equal(machine_load(&machine), UINT_MAX);
    put("proc/loadavg", "0.52 0.58 0.59 3/467 12345\n");
    assert_int_equal(machine_load(&machine), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(the_tightest_ancestor_counts),
        IN_EMPTY_FOLDER(version_1_is_read_beside_an_empty_version_2),
        IN_EMPTY_FOLDER(a_container_sees_its_group_at_the_mount_point),
        IN_EMPTY_FOLDER(a_namespace_limits_only_what_is_inside_it),
        IN_EMPTY_FOLDER(without_proc_the_machine_is_busy_and_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
