#include "containers/spill.h"
