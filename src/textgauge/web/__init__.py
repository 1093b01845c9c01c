"""The server of a study: the raters' pages and the owner's."""

from textgauge.errors import import_extra

for _module in ("fastapi", "uvicorn"):
    import_extra(_module, extra="study", purpose="Serving a study")
