# R packages as subjects, each called as its own manual calls it.

sandwich_ols <- function(X, y, cov = "classical", groups = NULL) {
  model <- lm(y ~ X)
  variance <- switch(cov,
    classical = vcov(model),
    cluster = sandwich::vcovCL(model, cluster = groups, type = "HC1"),
    sandwich::vcovHC(model, type = cov)
  )
  if (anyNA(coef(model))) stop("lm dropped a column")
  tests <- lmtest::coeftest(model, vcov. = variance)
  list(coef = tests[, 1], se = tests[, 2], t = tests[, 3], p = tests[, 4])
}

eigen_ols <- function(X, y) {
  fit <- RcppEigen::fastLm(cbind(1, X), y)
  list(coef = fit$coefficients, se = fit$se)
}

fnn_knn <- function(X, y, X_new, k) FNN::knn.reg(X, X_new, y, k)$pred

caret_knn <- function(X, y, X_new, k) caret::knnregTrain(X, X_new, y, k)

metrics_mape <- function(y_true, y_pred) Metrics::mape(y_true, y_pred)

modelmetrics_msle <- function(y_true, y_pred) ModelMetrics::msle(y_true, y_pred)

matrixstats_sd <- function(x) matrixStats::colSds(cbind(x))

zoo_rolling_mean <- function(x, window) zoo::rollmeanr(x, window)
