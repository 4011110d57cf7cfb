/* The vector kernels for rows in fixed point. */
#include "kernels/fixed_values.h"

#include "kernels/vector_rows.h"
