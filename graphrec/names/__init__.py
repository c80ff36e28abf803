"""What is particular to given names: their facts, sounds, styles and relations."""

from graphrec.names.catalogue import NameCatalogue
from graphrec.names.facts import NameFacts
from graphrec.names.filters import NameFilter
from graphrec.names.profile import NameProfile, profile

__all__ = ["NameCatalogue", "NameFacts", "NameFilter", "NameProfile", "profile"]
