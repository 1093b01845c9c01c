"""Plots as files. Matplotlib would be a quarter of the base install, so it is an extra."""

from textgauge.report.pictures import require_matplotlib

require_matplotlib()
