/* Every traced MPI call is a span, so that a hung or killed rank shows where it was. Its messages
 * stand inside. */
#ifndef TOOLS_PRELOAD_MPI_SPAN_H
#define TOOLS_PRELOAD_MPI_SPAN_H

#include <mpi.h>

#include "preload/calls.h"

enum { MESSAGE_FIELDS = 5 }; /* of a send, a receive and a collective alike */

typedef struct {
    uintptr_t function; /* 0 if the call is not traced */
    tb_name name;
} mpi_span;

mpi_span span_begin(uintptr_t function, _Atomic tb_name *name, const char *text,
                    uintptr_t stack_pointer);

/* Declares `span`, at the top of the wrapper `function`. */
#define BEGIN_SPAN(function)                                                                       \
    static _Atomic tb_name span_name;                                                              \
    mpi_span span = span_begin((uintptr_t)(function), &span_name, #function, CALLER_STACK_POINTER)

/* An event from the span's start until now. The duration, `values[0]`, is filled in. */
void span_event(const mpi_span *span, tb_kind kind, tb_value values[MESSAGE_FIELDS]);

/* Gives `status`. */
int span_end(const mpi_span *span, int status);

/* 0 where `count` is, since then the type need not be valid. */
uint64_t bytes_of(int count, MPI_Datatype type);

/* Defines the wrapper of MPI_`name`. `after` runs if the call succeeded. */
#define WRAP(name, parameters, arguments, after)                                                   \
    int MPI_##name parameters {                                                                    \
        BEGIN_SPAN(MPI_##name);                                                                    \
        int outcome = PMPI_##name arguments;                                                       \
        if (outcome == MPI_SUCCESS && span.function) (after);                                      \
        return span_end(&span, outcome);                                                           \
    }

#define NOTHING (void)0

#endif
