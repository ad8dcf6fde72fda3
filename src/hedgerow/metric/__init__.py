"""The metric on a hypergraph's nodes: profiles, classes, roles and similar nodes."""

from hedgerow.metric.counting import neighbourhood, profiles, subhypergraph
from hedgerow.metric.profile import Profiles
from hedgerow.metric.role import Roles, roles
from hedgerow.metric.similarity import similar

__all__ = ["Profiles", "Roles", "neighbourhood", "profiles", "roles", "similar", "subhypergraph"]
