"""The measures as woodgrain and its peers give them, on two classes of iris and on diabetes.

pip install pymfe problexity
python -m benchmarks.measures_values

woodgrain follows the written definitions in ECoL's manual. This is where pymfe 0.4.4, problexity
0.5.11 and ECoL's own code depart from them. The notes on ECoL come from reading its source.

For classes:

    all      problexity's distance is Euclidean on unscaled columns, except in the graph measures.
             With more than two classes it averages every measure over pairs, and the others only
             F1v to F4 and L1 to L3. pymfe turns categories into numbers before Gower's distance.
    F1       pymfe and ECoL give a value for each column, whose minimum is F1. problexity uses
             another ratio, pair by pair.
    F1v      problexity divides covariances by the class size, not by one less. pymfe gives NaN
             under NumPy 2.4.
    F2, F4   pymfe's F2 is NaN with a constant column. problexity's F4 also ranks the columns on
             rows that it has dropped.
    L1       All three sum over the misclassified rows only. We sum every slack.
    L2       We and ECoL use C = 1 on standardised columns, pymfe C = 2, and problexity a squared
             hinge on unscaled columns.
    L3, N4   pymfe and ECoL draw a weight for each column, so points fill the box between two rows,
             not the segment. problexity's N4 votes among 5 neighbours.
    N1       problexity counts edges, over 2n. It and pymfe miss an edge between duplicates.
    N2       pymfe and ECoL average each row's own ratio. problexity takes the second-nearest enemy.
    T1       All three drop a ball once its centre is covered, which is our T1_cover. ECoL 0.3
             lists the rows in each ball instead of counting balls.
    Density  pymfe and ECoL join a row to the friends among its 0.15 n nearest. problexity first
             stretches the distances to 0..1. So the next two differ as well.
    ClsCoef  pymfe and ECoL take the triangle ratio of the whole graph, not a mean over rows.
    Hubs     pymfe and ECoL weight each edge by its length.
    T2 - T4  None of them scales the columns first, so scale="none" matches them. Early ECoL has T2
             and T3 upside down.
    C1, C2   pymfe and early ECoL give the entropy itself. problexity's C2 is for two classes.
    ONB      pycol counts a row at exactly the enemy's distance as covered. Its distance on numbers
             is our metric="euclidean".

For numbers, where "both" is problexity and ECoL:

    C1, C2   Both give NaN with a constant column. Later versions of ECoL drop C1, and average C2
             and C3 over the columns.
    C3       problexity removes rows by their residual from one line, and bisects for the count.
             ECoL removes them by rank, but its shortcut for the correlation is wrong with ties.
    C4       ECoL can take a column twice, and gives 0 when one row is left.
    L3, S4   ECoL draws one weight for a point and another for its target. problexity's S4 averages
             5 neighbours.
    S1 - S3  Both miss an edge between duplicates, and leave equal targets in their sorted order.
             ECoL uses Gower's distance, and divides S1 and S2 by n − 1.
"""

import warnings

from problexity import ComplexityCalculator
from pymfe.mfe import MFE
from sklearn.datasets import load_diabetes, load_iris

import woodgrain as wg

if __name__ == "__main__":
    X, y = load_iris(return_X_y=True)
    X, y = X[y > 0], y[y > 0] - 1  # versicolor and virginica
    with warnings.catch_warnings(action="ignore"):
        extractor = MFE(groups=["complexity"], summary=["mean"], random_state=0).fit(X, y)
        peers = [zip(*extractor.extract(), strict=True)]
        peers.append(ComplexityCalculator().fit(X, y).report()["complexities"].items())
    peers = [{n.split(".")[0].replace("_", "").lower(): v for n, v in peer} for peer in peers]
    print(f"{'':<9}{'woodgrain':>11}{'pymfe':>11}{'problexity':>11}")
    for name, value in wg.measure(X, y, measures=["survey", "T1_cover"]).values.items():
        theirs = (peer[name.removesuffix("_cover").lower()] for peer in peers)
        print(f"{name:<9}", *(f"{number:11.3f}" for number in (value, *theirs)), sep="")

    X, y = load_diabetes(return_X_y=True)
    theirs = ComplexityCalculator(mode="regression").fit(X, y).report(precision=6)["complexities"]
    print(f"\n{'':<9}{'woodgrain':>11}{'problexity':>11}")
    for name, value in wg.measure(X, y, task="regression").values.items():
        print(f"{name:<9}{value:11.4f}{theirs[name.lower()]:11.4f}")
