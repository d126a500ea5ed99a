"""A study: the measures, and the methods' errors, on many problems.

`collection` reads the tables and `design` says which problems they hold. Each `steps` step on
each problem is one of the `jobs`, whose result `store` keeps under a key from `keys`.
`running` joins these, and the rest summarise its table of problems.
"""
