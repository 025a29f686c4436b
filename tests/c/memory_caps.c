/* Runs each job in child processes, under rising caps on their address space. A job succeeds or reports that
 * memory ran out, and either way the child lives and its old tree still works. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixtures.h"

enum { ROWS = 12000, RAN_OUT = 42, KIB = 1024 };
static Rows rows;
static cdtree_tree *old, *work;
static size_t threads;

static cdtree_status fit(const char *algorithm, const cdtree_dataset *data,
                         const cdtree_dataset *validation) {
    const cdtree_status status = cdtree_set_string(work, "algorithm", algorithm);
    return status ? status : cdtree_fit(work, data, validation);
}

static cdtree_status classify(const char *algorithm) { return fit(algorithm, &rows.classes, NULL); }
static cdtree_status validate(const char *algorithm) { return fit(algorithm, &rows.classes, &rows.classes); }
static cdtree_status regress(const char *algorithm) { return fit(algorithm, &rows.numbers, NULL); }

static cdtree_status tune(const char *algorithm) {
    const cdtree_dataset few = labelled(doubles(rows.x, 500, COLS), rows.labels);
    return fit(algorithm, &few, NULL);
}

static cdtree_status predict(const char *what) {
    enum { TIMES = 20 };
    static int32_t labels[TIMES * ROWS];
    static size_t offsets[ROWS + 1];
    uint32_t *nodes;
    const cdtree_matrix repeated = {rows.x, CDTREE_DOUBLE, TIMES * ROWS, COLS, 0, 1};
    if (strcmp(what, "paths") == 0)
        return cdtree_decision_paths(work, &rows.classes.x, offsets, ROWS + 1, &nodes);
    const cdtree_status status = cdtree_predict_labels(work, &repeated, labels, TIMES * ROWS);
    CHECK(status || labels[TIMES * ROWS - 1] == rows.labels[0]);
    return status;
}

static cdtree_status save(const char *path) { return cdtree_save(work, path); }

static cdtree_status load(const char *path) {
    cdtree_tree *loaded;
    return cdtree_load(path, &loaded);
}

static cdtree_status export_as(const char *format) {
    char *text;
    return cdtree_export(work, format, NULL, &text, NULL);
}

static cdtree_status read_csv(const char *path) {
    cdtree_csv_reader *reader;
    cdtree_table *table;
    const cdtree_status status = cdtree_csv_reader_new(NULL, &reader);
    return status ? status : cdtree_csv_read(reader, path, &(cdtree_csv_options){.threads = threads}, &table);
}

static size_t address_space(void) {
    size_t pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void run_capped(cdtree_status (*job)(const char *), const char *argument, size_t room) {
    struct rlimit usual;
    alarm(120);
    OK(cdtree_clone(old, &work));
    OK(cdtree_set_int(work, "threads", (int64_t)threads));
    const size_t used = address_space();
    CHECK(getrlimit(RLIMIT_AS, &usual) == 0);
    /* Use up what the heap has to spare, so that `room` is all there is. */
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){used, usual.rlim_max}) == 0);
    for (size_t size = 64 * KIB; size >= 16; size /= 2)
        for (void *volatile taken = &usual; taken;) taken = malloc(size);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){used + room, usual.rlim_max}) == 0);
    const cdtree_status status = job(argument);
    CHECK(setrlimit(RLIMIT_AS, &usual) == 0);
    if (status == CDTREE_OK) _exit(0);
    FAILS(OUT_OF_MEMORY, "memory", status);
    CHECK(predicts(work, &rows.classes));
    _exit(RAN_OUT);
}

static int deaths;

/* Goes on past the first success, as threads start only when there is room for their stacks. */
static void sweep(const char *name, cdtree_status (*job)(const char *), const char *argument) {
    int ran_out = 0, succeeded = 0;
    for (threads = 1; threads <= 3; threads += 2) {
        const int enough = succeeded + (threads == 1 ? 3 : 25);
        for (size_t room = 0; succeeded < enough; room += 20 * KIB + room / 16) {
            CHECK(room < 1024 * KIB * KIB);
            int status;
            const pid_t child = fork();
            if (child == 0) run_capped(job, argument, room);
            CHECK(waitpid(child, &status, 0) == child);
            if (status == 0) {
                ++succeeded;
            } else if (WIFEXITED(status) && WEXITSTATUS(status) == RAN_OUT) {
                ++ran_out;
            } else {
                ++deaths;
                fprintf(stderr, "FAILED %s %s: status %d with %zu KiB and %zu threads\n", name, argument,
                        status, room / KIB, threads);
            }
        }
    }
    printf("%s %s: %d caps ran out, and %d sufficed\n", name, argument, ran_out, succeeded);
    fflush(stdout);
}
#define SWEEP(job, argument) sweep(#job, job, argument)

static void write_csv(const char *path) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs("name,size,colour,label\n", file) >= 0);
    for (int row = 0; row < 60000; ++row)
        fprintf(file, "n%d,%d.5,c%d,l%d\n", row % 9000, row, row % 7, row % 3);
    CHECK(fclose(file) == 0);
}

static void the_host_survives_every_cap(void) {
    const char *algorithms[] = {"ID3", "C4.5", "CART"}, *formats[] = {"text", "rules", "dot", "json", "c"};
    for (size_t i = 0; i < COUNT(algorithms); ++i) SWEEP(classify, algorithms[i]);
    SWEEP(validate, "CART");
    SWEEP(regress, "CART");
    SWEEP(tune, "auto");
    SWEEP(predict, "labels");
    SWEEP(predict, "paths");
    SWEEP(save, "other.cdtree");
    SWEEP(load, "tree.cdtree");
    for (size_t i = 0; i < COUNT(formats); ++i) SWEEP(export_as, formats[i]);
    SWEEP(read_csv, "table.csv");
    CHECK(deaths == 0);
}

int main(void) {
    rows = make_rows(ROWS, 1);
    old = new_tree();
    set_categorical(old, COLS, 0);
    /* With no thread yet, no child inherits a spare stack or arena. */
    OK(cdtree_set_int(old, "threads", 1));
    OK(cdtree_fit(old, &rows.classes, NULL));
    OK(cdtree_save(old, "tree.cdtree"));
    write_csv("table.csv");
    RUN(the_host_survives_every_cap);
    return 0;
}
