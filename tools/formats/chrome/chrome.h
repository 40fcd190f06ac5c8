#ifndef TOOLS_FORMATS_CHROME_CHROME_H
#define TOOLS_FORMATS_CHROME_CHROME_H

#include "formats/format.h"

extern const trace_format chrome_format;

#endif
