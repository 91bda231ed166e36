"""Similar issues, duplicate claims and labels. `services` is the way in; the rest loads numpy."""

import os

# The matrices here are small, and BLAS's idle threads would spin on the cores that workers need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
