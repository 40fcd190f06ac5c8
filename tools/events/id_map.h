#include "containers/id_map.h"
