/* What the C and C++ tests share. A failed check ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <cdtree.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == CDTREE_OK)
/* The call returns CDTREE_ERROR_<kind>, with a message that holds `words`. */
#define FAILS(kind, words, call) CHECK((call) == CDTREE_ERROR_##kind && strstr(cdtree_last_error(), words))
#define RUN(test) (test(), printf("ok %s: %s\n", __FILE__, #test), fflush(stdout))

static inline void check_that(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: FAILED %s\nlast error: %s\n", file, line, text, cdtree_last_error());
    exit(1);
}

#endif
