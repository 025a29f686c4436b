/* Runs each job in child processes, under rising caps on their address space. A job succeeds or reports that
 * memory ran out, and either way the child lives and its old tree still works. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixtures.h"

enum { ROWS = 12000, THREADS = 3, RAN_OUT = 42, KIB = 1024, MIB = KIB * KIB };
static Rows rows;
static cdtree_tree *old, *work;
typedef cdtree_status (*Job)(const char *argument);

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

static cdtree_status fit_too_much(const char *algorithm) {
    const cdtree_matrix wide = {rows.x + 2, CDTREE_DOUBLE, ROWS, 100000, COLS, 0};
    const cdtree_dataset data = labelled(wide, rows.labels);
    OK(cdtree_set_schema(work, NULL));
    return fit(algorithm, &data, NULL);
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
    return status ? status : cdtree_csv_read(reader, path, &(cdtree_csv_options){.threads = THREADS}, &table);
}

static size_t address_space(void) {
    size_t pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void run_capped(Job job, const char *argument, size_t room) {
    struct rlimit usual;
    alarm(120);
    OK(cdtree_clone(old, &work));
    OK(cdtree_set_int(work, "threads", THREADS));
    const size_t used = address_space();
    CHECK(getrlimit(RLIMIT_AS, &usual) == 0);
    /* Use up what the heap has to spare, so that `room` is all there is. */
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){used, usual.rlim_max}) == 0);
    for (size_t size = 64 * KIB; size > 0; size = size > 2 * KIB ? size / 2 : size - 16)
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

static int succeeds(Job job, const char *argument, size_t room) {
    int status;
    const pid_t child = fork();
    if (child == 0) run_capped(job, argument, room);
    CHECK(waitpid(child, &status, 0) == child);
    if (status != 0 && !(WIFEXITED(status) && WEXITSTATUS(status) == RAN_OUT)) {
        fprintf(stderr, "FAILED %s: wait status %d with %zu KiB\n", argument, status, room / KIB);
        ++deaths;
    }
    return status == 0;
}

/* Takes small steps until the job fits, and then large ones, until there is room for every thread. */
static void sweep(const char *name, Job job, const char *argument) {
    int caps = 0, successes = 0;
    for (size_t room = 0; room < 700 * MIB; room += 4 * KIB + room / (successes < 3 ? 32 : 2), ++caps)
        successes += succeeds(job, argument, room);
    printf("%s %s: %d of %d caps sufficed\n", name, argument, successes, caps);
    fflush(stdout);
    CHECK(successes > 0 && (successes < caps || job == predict));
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

static void memory_runs_out_while_threads_work(void) {
    for (size_t room = 270 * MIB; room < 500 * MIB; room += 70 * MIB)
        CHECK(!succeeds(fit_too_much, "CART", room));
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
    RUN(memory_runs_out_while_threads_work);
    return 0;
}
