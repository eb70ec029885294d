# R's own glm as a subject: fitgate check docs/examples/glm.R:logistic --as logistic
logistic <- function(X, y, weights = NULL, offset = NULL) {
  glm(y ~ X, binomial, weights = weights, offset = offset)
}

counts <- function(X, y, weights = NULL, offset = NULL) {
  glm(y ~ X, poisson, weights = weights, offset = offset)
}
