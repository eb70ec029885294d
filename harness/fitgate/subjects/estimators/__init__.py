"""Call an estimator: a function of a whole data set, with results under names of its own."""
