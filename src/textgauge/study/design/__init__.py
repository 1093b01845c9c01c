"""What a study asks and shows: the study file, and all that follows from it alone."""

from textgauge.errors import import_extra

import_extra("pydantic", extra="study", purpose="A study")
