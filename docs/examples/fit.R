# R's own lm as a subject: fitgate check docs/examples/fit.R:fit
fit <- function(X, y, weights = NULL, intercept = TRUE) {
  if (intercept) lm(y ~ X, weights = weights) else lm(y ~ X - 1, weights = weights)
}
