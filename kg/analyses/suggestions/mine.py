"""Completing behaviour: what an originator's cluster mates do that they have not done.

People who lack the same activity tend to be split off as a cluster of their own, in which nobody has it.
So the members of a closely similar cluster count as mates too, the less the more it differs.
"""

import numpy as np
import pyarrow as pa

from kg.analyses.tables import codes, ratio, rounded, table
from kg.analyses.tally import Floats, Ints, Tally, places

SUGGESTIONS = 3
SIMILAR = 0.5  # the least cosine between two clusters' repertoires


def suggestions(profiles: Tally, cluster_of: Ints) -> pa.Table:
    """Each originator's top activities. The score is the share of their mates who perform it."""
    repertoires = Tally.of(profiles.keys[0])
    (originator,) = repertoires.keys
    cluster = cluster_of[originator]
    scores = _shares(Tally.of(cluster_of[profiles.keys[0]], profiles.keys[1]), np.bincount(cluster))
    ranking = np.argsort(-scores, axis=1, stable=True)

    # Going as far down the cluster's ranking as one's own activities and three more is always enough.
    depth = np.minimum(repertoires.counts + SUGGESTIONS, np.count_nonzero(scores, axis=1)[cluster])
    person = np.repeat(np.arange(len(originator)), depth)
    activity = ranking[cluster[person], places(person)]
    new = np.flatnonzero(profiles.find(originator[person], activity) < 0)
    top = new[places(person[new]) < SUGGESTIONS]
    return table(
        originator=codes(originator[person[top]]),
        activity=codes(activity[top]),
        rank=codes(places(person[top]) + 1),
        score=scores[cluster[person[top]], activity[top]],
    )


def _shares(performers: Tally, sizes: Ints) -> Floats:
    """By cluster and activity: the share of a member's mates who perform it, if that member does not."""
    counts = np.zeros((len(sizes), performers.keys[1].max(initial=0) + 1))
    counts[performers.keys] = performers.counts
    overlap = counts @ counts.T
    lengths = np.sqrt(overlap.diagonal())
    cosine = rounded(ratio(overlap, np.outer(lengths, lengths)))
    # Whole thousandths keep the products exact, whatever order the matrix routines add in.
    weight = np.where(cosine >= SIMILAR, np.round(cosine**4 * 1000), 0)
    return rounded(ratio(weight @ counts, (weight @ sizes - weight.diagonal())[:, None]))
