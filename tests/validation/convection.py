"""Buoyant flows beside published values."""

import sys

from bodies import heated_cavity, nusselt, onset, with_square
from comparisons import Comparisons

table = Comparisons()
value = nusselt(heated_cavity(64, 1e5), "auto")
table.add("Heated cavity on 64^2, Ra 1e5, Nusselt number (Hortmann and others, 1990)", value, 4.522, 0.003)
table.add("The same on 96^2, at Ra 1e6", nusselt(heated_cavity(96, 1e6), "auto"), 8.825, 0.003)
value = nusselt(with_square(heated_cavity(64, 1e5)), "auto")
table.add("The same on 64^2, at Ra 1e5 around a conducting square", value, 4.623, 0.005)
table.add("The Rayleigh number at which rolls set in, on 96 x 48", onset(48, "auto"), 1707.76, 0.005)
sys.exit(table.any_missed)
