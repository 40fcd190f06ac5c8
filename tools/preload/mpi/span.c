#include "preload/mpi/span.h"

mpi_span span_begin(uintptr_t function, _Atomic tb_name *name, const char *text,
                    uintptr_t stack_pointer) {
    traced_thread *self = own.busy ? NULL : hook_begin(stack_pointer);
    if (!self) return (mpi_span){0};
    if (!*name) {
        own_work work = own_work_begin();
        *name = tb_intern(session.writer, text);
        own_work_end(&work);
    }
    call_push(self, (call){function, stack_pointer, 0, *name, CALL_UNWRITTEN});
    mpi_span span = {function, *name};
    hook_end(self);
    return span;
}

/* A call that waited through a resume has been entered by then, and its messages count. */
void span_event(const mpi_span *span, tb_kind kind, tb_value values[MESSAGE_FIELDS]) {
    traced_thread *self = own.busy ? NULL : hook_begin(CALLER_STACK_POINTER);
    if (!self) return;
    if (self->state == RUN_RECORDING) {
        uint64_t start = self->time; /* the span's, or the return of a callback in it */
        values[0].u = tb_ticks() - start;
        tb_write(self->stream, start, kind, span->name, values, MESSAGE_FIELDS);
    }
    hook_end(self);
}

int span_end(const mpi_span *span, int status) {
    traced_thread *self = own.busy || !span->function ? NULL : hook_begin(CALLER_STACK_POINTER);
    if (!self) return status;
    call_leave(self, span->function);
    hook_end(self);
    return status;
}

uint64_t bytes_of(int count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL) PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}
