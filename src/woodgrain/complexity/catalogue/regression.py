"""The twelve measures of Lorena, Maciel, Miranda, Costa and Prudêncio, for a numeric target."""

from functools import partial
from math import inf

from woodgrain.complexity.catalogue.entry import Measure

_measure = partial(Measure, source="Lorena et al. (2018)")
_euclidean = partial(_measure, metric="euclidean")

REGRESSION = (
    _measure(
        "C1",
        "Correlation of the best column",
        "How steadily the target rises or falls with the best single column.",
        "The largest |r| over the columns, where r is Spearman's rank correlation with the "
        "target. A constant column has r = 0.",
        function="correlation:c1",
        hard="low",
    ),
    _measure(
        "C2",
        "Correlation of the average column",
        "How steadily the target rises or falls with a typical column.",
        "The mean |r| over the columns.",
        function="correlation:c2",
        hard="low",
    ),
    _measure(
        "C3",
        "Rows that spoil the best column",
        "The share of rows that must go before one column follows the target closely.",
        "The smallest share of rows, over the columns, that must be removed before |r| > 0.9. Each "
        "step removes the row whose ranks in the column and in the target differ most, counting "
        "the column's from the top if r began below 0, and ranks the rest again.",
        function="correlation:c3",
    ),
    _measure(
        "C4",
        "Rows left by all columns",
        "The share of rows that no column's straight line predicts, when the columns are used in "
        "turn.",
        "The share of rows left after repeatedly taking the unused column of largest |r| on the "
        "remaining rows, fitting a line to them, and dropping the rows within 0.1 of it.",
        function="correlation:c4",
    ),
    _measure(
        "L1",
        "Absolute error of a linear fit",
        "How far the target lies from the best weighted sum of the columns.",
        "The mean |residual| of the least-squares fit, with an intercept.",
        function="regression:l1",
        high=0.5,
    ),
    _measure(
        "L2",
        "Squared error of a linear fit",
        "The mean squared miss of a weighted sum of the columns, with the target's range as 1.",
        "The mean residual² of the fit of L1.",
        function="regression:l2",
        high=0.25,
    ),
    _measure(
        "L3",
        "Nonlinearity of a linear fit",
        "How badly that fit predicts a point between two rows of similar target.",
        "The mean squared error of the fit of L1 on n − 1 points. Each is drawn, with its target, "
        "on the segment between two rows that are next to each other in order of target.",
        function="regression:l3",
    ),
    _euclidean(
        "S1",
        "Roughness of the target",
        "How much the target differs between rows that lie next to each other.",
        "The sum of |difference in target| over the edges of the minimum spanning tree / n.",
        function="regression:s1",
    ),
    _euclidean(
        "S2",
        "Distance between similar targets",
        "How far apart rows lie whose targets are nearly the same.",
        "The sum of the distances between rows that are next to each other in order of target / n.",
        function="regression:s2",
        high=inf,
        note="It grows with the number of columns, unless the distance is Gower's.",
    ),
    _euclidean(
        "S3",
        "Nearest-neighbour error",
        "How badly a row's nearest neighbour predicts its target.",
        "The leave-one-out mean squared error of the nearest-neighbour rule.",
        function="regression:s3",
    ),
    _euclidean(
        "S4",
        "Nearest-neighbour nonlinearity",
        "How badly the nearest row predicts a point between two rows of similar target.",
        "The mean squared error of the nearest-neighbour rule on the points of L3.",
        function="regression:s4",
    ),
    _measure(
        "T2",
        "Rows per column",
        "How densely the rows fill the space.",
        "Rows / columns, after categories are encoded.",
        function="size:points_per_dimension",
        high=inf,
        hard="low",
    ),
)
