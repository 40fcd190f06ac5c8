#ifndef TOOLS_FORMATS_OTF2_OTF2_H
#define TOOLS_FORMATS_OTF2_OTF2_H

#include "formats/format.h"

extern const trace_format otf2_format;

#endif
