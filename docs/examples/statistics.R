# R's own statistics.
variance <- function(x) var(x)
correlation <- function(x, y) cor(x, y)
