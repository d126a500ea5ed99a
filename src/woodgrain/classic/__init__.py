"""The classifiers of Devroye's survey, "Classification and trees" (2010).

With n rows, d columns, T balanced trees and a size of k, these fits cost as follows. The other
classes state their own costs.

    histogram, hyperplane-tree   d n log n         random-forest       T √d n log² n
    cart, for each of 6 trees    d n log n         pert                T n log n
    median-tree                  n log² n          amit-geman-forest   T √d n log n
    kd-tree                      n log n           dietterich-forest   T d n log n
    perceptron, for each pass    n d               subsampled-forest   T (n + k log k)
"""
