"""Plots as files. Matplotlib would be a quarter of the base install, so it is an extra."""

from textgauge.errors import import_extra

import_extra("matplotlib", extra="plots", purpose="A plot")
