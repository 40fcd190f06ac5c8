/* Any journal can be replayed, and gives the same before and after a repair. */
#include "damage/exercise.h"
#include "damage/packed_journal.h"
#include "workplace.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_result(data, size, capacity, seed, 7);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = workplace_path("input.tb");
    packed_result_save(path, (image){(uint8_t *)data, size});
    require_kept(size % 3 ? exercise_repair(path, 0)
                          : exercise_reader(path, checksum(cursor_over(data, size))));
    return 0;
}
