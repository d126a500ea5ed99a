"""The columns of `hardness`. Each runs from 0 to 1, and higher is harder."""

from functools import partial
from typing import NamedTuple


class RowMeasure(NamedTuple):
    name: str
    title: str
    formula: str
    source: str


_smith = partial(RowMeasure, source="Smith et al. (2014)")
_lorena = partial(RowMeasure, source="after Lorena et al. (2018)")
_arruda = partial(RowMeasure, source="Arruda et al. (2020)")

ROWS = (
    RowMeasure(
        "hardness",
        "Hardness",
        "1 − the probability that the row's label gets from the trees of an oblique forest that "
        "did not see the row.",
        source="after Smith et al. (2014)",
    ),
    RowMeasure(
        "suspicion",
        "Suspicion of a wrong label",
        "s / (1 + s), where s is the larger of 2f / p and 0.2q² / p. Here p is the probability of "
        "the row's label, f the part of p that flipped labels would explain, and q the lowest "
        "decile of p in its class, or 0 if that is under 0.85. For 2f / p, the probabilities are "
        "first sharpened to fit the labels.",
        source="after Liu and Tao (2016)",
    ),
    _smith("kDN", "Disagreeing neighbours", "The share of enemies among the k nearest rows."),
    _arruda(
        "N1",
        "Enemies in the spanning tree",
        "The share of the row's edges in the minimum spanning tree that lead to an enemy.",
    ),
    _arruda(
        "N2",
        "Friend to enemy distance",
        "f / (f + e), where f is the distance to the nearest friend and e to the nearest enemy.",
    ),
    _arruda(
        "LSC",
        "Smallness of the local set",
        "1 − the rows closer than the nearest enemy, the row included / the rows of its class.",
    ),
    _arruda(
        "LSR",
        "Narrowness of the local set",
        "1 − the distance to the nearest enemy / the distance to the farthest friend, or 0 if the "
        "enemy is farther.",
    ),
    _arruda(
        "usefulness",
        "Friends that it is no help to",
        "The share of friends whose local set does not hold the row.",
    ),
    _arruda(
        "harmfulness",
        "Enemies that it is nearest to",
        "The share of enemies that have the row as their nearest enemy.",
    ),
    _arruda(
        "F1",
        "Columns in the overlap",
        "The share of the row's cells inside the interval that its class shares with another, "
        "averaged over the other classes.",
    ),
    _arruda(
        "F2",
        "Depth in the overlap, least",
        "The least, over columns, of 1 / (1 + d), where d is the cell's distance from the middle "
        "of that interval, in widths of the interval. Averaged over the other classes.",
    ),
    _arruda("F3", "Depth in the overlap, mean", "As the row's F2, with the mean over columns."),
    _arruda("F4", "Depth in the overlap, most", "As the row's F2, with the largest over columns."),
    _smith(
        "CL",
        "Unlikeliness in its class",
        "1 − the probability of the row's class under Gaussian naive Bayes with equal priors.",
    ),
    _smith(
        "CLD",
        "Likeliness in another class",
        "(1 − p + q) / 2, where p is that probability and q the largest for another class.",
    ),
    _smith(
        "DS",
        "Smallness of its leaf",
        "1 − the size of the row's leaf / the largest leaf, in a fully grown entropy tree.",
    ),
    _smith(
        "DCP",
        "Enemies in its leaf",
        "The share of enemies in the row's leaf, in an entropy tree with leaves of 5 rows or more.",
    ),
    _smith(
        "TD_U", "Depth in a full tree", "The row's depth in the tree of DS / that tree's depth."
    ),
    _smith(
        "TD_P", "Depth in a short tree", "The row's depth in the tree of DCP / that tree's depth."
    ),
    _smith("MV", "Minority of its class", "1 − the size of the row's class / the largest class."),
    _smith("CB", "Rarity of its class", "1 − the share of all rows that are in the row's class."),
)

REGRESSION_ROWS = (
    RowMeasure(
        "hardness",
        "Hardness",
        "e / (e + 6u), where e is the row's error under the trees of an oblique forest that did "
        "not see it, and u the usual error of rows with a similar prediction.",
        source="a studentised out-of-bag residual",
    ),
    _lorena("L1", "Error of a linear fit", "The row's |residual| in a least-squares fit, up to 1."),
    _lorena(
        "S1",
        "Roughness in the spanning tree",
        "The mean |difference in target| along the row's edges in the minimum spanning tree.",
    ),
    _lorena(
        "S2",
        "Distance to similar targets",
        "The mean distance to the rows before and after it in order of target / the largest "
        "possible distance.",
    ),
    _lorena(
        "S3",
        "Error of its neighbours",
        "|The row's target − the mean target of its k nearest rows|.",
    ),
)
