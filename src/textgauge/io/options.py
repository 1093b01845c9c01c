"""What a user says about the input files."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Paths, and how to read them. A path may be `-`; those in the first two may be folders."""

    hypotheses: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    source: str | None = None
    tables: str | None = None
    documents: str | None = None
    #: A file for each tag's name.
    tags: Mapping[str, str] = field(default_factory=dict)
    #: The field that joins outputs to references.
    key: str | None = None
    #: Whether a system may lack some of the references' keys.
    subset: bool = False
    #: Several are several systems.
    hypothesis_fields: tuple[str, ...] = ()
    reference_fields: tuple[str, ...] = ()
    #: A field for each of the other roles in `vocabulary.ROLES`; an empty name turns one off.
    fields: Mapping[str, str] = field(default_factory=dict)
    input_format: str | None = None
    reference_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    #: Whether lists of numbers become tags. Systems whose tags differ cannot share work.
    rater_lists: bool = False

    @property
    def sides(self) -> dict[str, str]:
        """The files that give one column each, by its role or as `tags/NAME`."""
        roles = {"source": self.source, "table": self.tables, "document": self.documents}
        tags = {f"tags/{name}": path for name, path in self.tags.items()}
        return {role: path for role, path in roles.items() if path is not None} | tags

    @property
    def named_fields(self) -> tuple[str, ...]:
        key = () if self.key is None else (self.key,)
        roles = filter(None, self.fields.values())
        return (*key, *self.hypothesis_fields, *self.reference_fields, *roles)
