"""What every notebook imports, loaded once in the process from which `kernels` forks them."""

import gc
import os
from importlib import import_module

from pkcourse.site.kernels import ONE_CORE

LIBRARIES = "ipykernel.kernelapp", "ipywidgets", "matplotlib.pyplot", "scipy.stats"

os.environ.update(ONE_CORE, MPLBACKEND="module://matplotlib_inline.backend_inline")
for library in LIBRARIES:
    import_module(library)
gc.freeze()  # or collecting garbage would copy all the memory that is shared
