/* The vector kernels for rows of floats. */
#include "kernels/float_values.h"

#include "kernels/vector_rows.h"
