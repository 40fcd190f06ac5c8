/* Lets a reader take foreign traces, by importing them into scratch space first. */
#ifndef TOOLS_FORMATS_IMPORTS_H
#define TOOLS_FORMATS_IMPORTS_H

#include "cli/reading.h"

/* Replaces each foreign path of the job by an import, and drops those that fail; perhaps all. */
void imports_begin(reading *job);

/* Removes the imports, and puts the paths back. */
void imports_end(reading *job);

#endif
