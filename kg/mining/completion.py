"""Completing behaviour: what an originator's cluster mates do that they have not done."""

import numpy as np
import pyarrow as pa

from kg.mining.tables import codes, rounded, table
from kg.mining.tally import Ints, Tally, places

SUGGESTIONS = 3


def suggestions(profiles: Tally, cluster_of: Ints) -> pa.Table:
    """Each originator's top activities. The score is the share of their mates who perform it."""
    originator, activity = profiles.keys
    performers = Tally.of(cluster_of[originator], activity)
    events = profiles.by(cluster_of[originator], activity).counts
    ranking = np.lexsort((-events, -performers.counts, performers.keys[0]))

    # Going as far down the cluster's ranking as one's own activities and three more is always enough.
    repertoires = Tally.of(originator)
    cluster = cluster_of[repertoires.keys[0]]
    first, last = (np.searchsorted(performers.keys[0], cluster, side=side) for side in ("left", "right"))
    person = np.repeat(np.arange(len(cluster)), np.minimum(repertoires.counts + SUGGESTIONS, last - first))
    row = ranking[first[person] + places(person)]
    new = profiles.find(repertoires.keys[0][person], performers.keys[1][row]) < 0
    person, row = person[new], row[new]
    rank = places(person) + 1
    top = rank <= SUGGESTIONS
    person, row, rank = person[top], row[top], rank[top]
    mates = np.bincount(cluster)[cluster[person]] - 1
    return table(
        originator=codes(repertoires.keys[0][person]),
        activity=codes(performers.keys[1][row]),
        rank=codes(rank),
        score=rounded(performers.counts[row] / mates),
    )
