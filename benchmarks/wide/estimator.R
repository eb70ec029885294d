median_outcome <- function(data) median(data$y)
