#include "valgrind.h"
