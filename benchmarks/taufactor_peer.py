"""Saves a random porous cube as pores.npy, and times TauFactor (pip install taufactor) on it.

    python3 taufactor_peer.py [CELLS_A_SIDE]

Label 1 is pore, and the flux runs along the array's first axis, which is z. It prints the tortuosity, and the
seconds of the set-up and the solve together. TauFactor works in single precision, until the fluxes through
its layers agree to 1%.
"""

import sys
import time
from unittest.mock import MagicMock

import numpy as np
import torch
from matplotlib import pyplot  # noqa: F401  Loaded first, since it looks for a real IPython.
from scipy import ndimage

sys.modules["IPython"] = sys.modules["IPython.display"] = MagicMock()  # Only TauFactor's live plots need it.
import taufactor  # noqa: E402

side = int(sys.argv[1]) if len(sys.argv) > 1 else 512
noise = ndimage.gaussian_filter(np.random.default_rng(1).standard_normal((side,) * 3, dtype=np.float32), 3)
pores = (noise < np.quantile(noise, 0.35)).astype(np.uint8)
np.save("pores.npy", pores)

start = time.perf_counter()
solver = taufactor.Solver(pores)
solver.solve(verbose=False)
torch.cuda.synchronize()
print(solver.tau[0], time.perf_counter() - start)
