"""Places the ticks of a horizontal axis so that their labels stay apart."""

import re

import numpy as np
from matplotlib.ticker import AutoLocator

from halocline_plot.region import Array

# The width of a digit, and the least gap between two labels, in sizes of the font.
DIGIT_WIDTH, LEAST_GAP = 0.64, 1.0

MOST_INTERVALS = 9


class SpacedLocator(AutoLocator):  # type: ignore[misc]
    """Matplotlib's own allows three sizes of the font for a label, however long that is."""

    def tick_values(self, vmin: float, vmax: float) -> Array:
        for intervals in range(int(np.clip(self.axis.get_tick_space(), 1, MOST_INTERVALS)), 0, -1):
            self.set_params(nbins=intervals)
            ticks = np.asarray(super().tick_values(vmin, vmax))
            if self.has_room(ticks, abs(vmax - vmin)):
                break
        return ticks

    def has_room(self, ticks: Array, span: float) -> bool:
        labels = self.axis.get_major_formatter().format_ticks(ticks)
        digits = max(len(re.sub(r"\\mathdefault|[${}]", "", label)) for label in labels)
        width = (digits * DIGIT_WIDTH + LEAST_GAP) * self.axis.majorTicks[0].label1.get_size()
        length = self.axis.axes.bbox.width * 72 / self.axis.figure.dpi
        return bool((ticks[1] - ticks[0]) * length >= width * span)
