/* Any file can be read in every way. */
#include "damage/exercise.h"
#include "damage/packed_journal.h"
#include "workplace.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_result(data, size, capacity, seed, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = workplace_path("input.tb");
    packed_result_save(path, (image){(uint8_t *)data, size});
    require_kept(exercise_reader(path, checksum(cursor_over(data, size))));
    return 0;
}
