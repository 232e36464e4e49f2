"""How this package's loops are compiled: kept on disk, free of the interpreter's lock, and dividing as numpy does."""

import numba

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
inlined = numba.njit(cache=True, nogil=True, error_model="numpy", inline="always")
