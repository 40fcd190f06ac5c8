/* Any result that can be read can be repaired, once and for all. */
#include "damage/exercise.h"
#include "damage/packed_journal.h"
#include "workplace.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_result(data, size, capacity, seed, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = workplace_path("input.tb");
    packed_result_save(path, (image){(uint8_t *)data, size});
    require_kept(exercise_repair(path, size % 2 ? TB_TRUNCATE_BAD_TAIL : 0));
    return 0;
}
