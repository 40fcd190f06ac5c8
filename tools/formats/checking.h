/* The work of tbcheck and tbrepair, on paths in any format. */
#ifndef TOOLS_FORMATS_CHECKING_H
#define TOOLS_FORMATS_CHECKING_H

#include "check/findings.h"

/* Does the style's job, prints the findings, and gives the exit status. */
int check_paths(findings_style style);

#endif
