"""Each originator's top activities, by the share of their mates who perform them.

People who lack the same activity tend to be split off as a cluster of their own, in which nobody has it.
So the members of a closely similar cluster count as mates too, the less the more it differs.
"""

import numpy as np

from kg.analyses.clusters.mine import PROFILES, cluster_of
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, PersonCode, Result, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, places, ratio, rounded
from kg.rdf.vocabulary import KG

MOST_SUGGESTED = 3
SIMILAR = 0.5  # the least cosine between two clusters' repertoires

SUGGESTIONS = Table(
    "suggestion",
    KG.Suggestion,
    key={"originator": PersonCode(KG.suggestedTo), "activity": ActivityCode(KG.suggested)},
    about={"rank": Value(KG.suggestionRank), "score": Value(KG.support)},
)


def mine(study: Study, options: Method) -> Result:
    profiles, clusters = study.tally(PROFILES), cluster_of(study)
    repertoires = Tally.of(profiles.keys[0])
    (originator,) = repertoires.keys
    cluster = clusters[originator]
    scores = _shares(Tally.of(clusters[profiles.keys[0]], profiles.keys[1]), np.bincount(cluster))
    ranking = np.argsort(-scores, axis=1, stable=True)

    # Going as far down the cluster's ranking as one's own activities and three more is always enough.
    depth = np.minimum(repertoires.counts + MOST_SUGGESTED, np.count_nonzero(scores, axis=1)[cluster])
    person = np.repeat(np.arange(len(originator)), depth)
    activity = ranking[cluster[person], places(person)]
    new = np.flatnonzero(profiles.find(originator[person], activity) < 0)
    top = new[places(person[new]) < MOST_SUGGESTED]
    suggestions = SUGGESTIONS.of(
        originator=originator[person[top]],
        activity=activity[top],
        rank=places(person[top]) + 1,
        score=scores[cluster[person[top]], activity[top]],
    )
    return Result([suggestions])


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
