#include "containers/array.h"
