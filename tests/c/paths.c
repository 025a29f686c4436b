/* Files and folders with Chinese names. */
#ifdef _WIN32
#include <windows.h>
#else
#include <sys/stat.h>
#endif
#include <errno.h>

#include "fixtures.h"

#ifdef _WIN32
static const wchar_t *wide(const char *utf8) {
    static wchar_t text[MAX_PATH];
    CHECK(MultiByteToWideChar(CP_UTF8, 0, utf8, -1, text, MAX_PATH));
    return text;
}
static void make_folder(const char *path) { CreateDirectoryW(wide(path), NULL); }
static FILE *open_file(const char *path, int writes) { return _wfopen(wide(path), writes ? L"wb" : L"rb"); }
#else
static void make_folder(const char *path) { mkdir(path, 0777); }
static FILE *open_file(const char *path, int writes) { return fopen(path, writes ? "wb" : "rb"); }
#endif

/* The system knows each file by its UTF-8 name, and the library is given `spelled(name)`. */
static void read_save_and_load(const char *csv, const char *model, const char *(*spelled)(const char *)) {
    FILE *file = open_file(csv, 1);
    CHECK(file && fputs("x,y\n1,no\n2,yes\n", file) >= 0 && fclose(file) == 0);
    cdtree_csv_reader *reader;
    cdtree_table *table;
    cdtree_dataset data;
    OK(cdtree_csv_reader_new(NULL, &reader));
    OK(cdtree_csv_read(reader, spelled(csv), NULL, &table));
    OK(cdtree_table_get_dataset(table, &data));

    cdtree_tree *tree = fitted(data), *loaded;
    OK(cdtree_save(tree, spelled(model)));
    OK(cdtree_save(tree, spelled(model)));
    CHECK((file = open_file(model, 0)) && fclose(file) == 0);
    OK(cdtree_load(spelled(model), &loaded));
    CHECK(same_tree(tree, loaded));
    cdtree_free(loaded);
    FAILS(IO, "没有/树", cdtree_load(spelled("没有/树"), &loaded));
    CHECK(cdtree_last_errno() == ENOENT);
    cdtree_free(tree);
    cdtree_table_free(table);
    cdtree_csv_reader_free(reader);
}

static const char *unchanged(const char *path) { return path; }

static void paths_in_utf8(void) {
    make_folder("数据 集");
    read_save_and_load("数据 集/西瓜.csv", "数据 集/模型.cdtree", unchanged);
}

#ifdef _WIN32
enum { GBK = 936 };

static const char *in_gbk(const char *path) {
    static char text[MAX_PATH];
    CHECK(WideCharToMultiByte(GBK, 0, wide(path), -1, text, MAX_PATH, NULL, NULL));
    return text;
}

static void paths_in_the_code_page(void) {
    make_folder("训练");
    read_save_and_load("训练/西瓜.csv", "训练/模型.cdtree", in_gbk);
    /* These bytes are valid UTF-8 too. */
    make_folder("目录");
    read_save_and_load("目录/a.csv", "目录/a.cdtree", in_gbk);
    cdtree_tree *loaded;
    FAILS(PARAMETER, "neither UTF-8", cdtree_load("\x81 ", &loaded));
}
#endif

int main(void) {
    RUN(paths_in_utf8);
#ifdef _WIN32
    if (GetACP() == GBK)
        RUN(paths_in_the_code_page);
    else
        printf("Skipped paths in GBK: the code page is %u\n", GetACP());
#endif
    return 0;
}
