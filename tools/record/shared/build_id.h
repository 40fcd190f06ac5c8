/* GNU build ids, each empty if there is none. Not through libelf, which the sampler does without.
 */
#ifndef TOOLS_RECORD_SHARED_BUILD_ID_H
#define TOOLS_RECORD_SHARED_BUILD_ID_H

#include <link.h>
#include <tracebook.h>

enum { MOST_NOTES = 4096 };

/* Of an object that is loaded `bias` bytes from where it was linked. */
tb_bytes build_id_in_memory(uintptr_t bias, const ElfW(Phdr) * segments, size_t count);

/* Valid until the next call. */
tb_bytes build_id_in_file(int file);

/* Of the running kernel. It points into `notes`. */
tb_bytes build_id_of_kernel(char notes[MOST_NOTES]);

#endif
