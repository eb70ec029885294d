# The part of bridge.R that serves an estimator. It is sourced inside the bridge's own scope.

as_column <- function(items) {
  flat <- unlist(items)
  if (length(flat) < length(items)) flat <- unlist(replace(items, lengths(items) == 0, NA))
  # JSON has no infinity, so a column of numbers that holds one arrives partly as text.
  is_text <- is.character(flat) && !any(vapply(items, is.numeric, TRUE))
  if (is_text) flat else if (is.character(flat)) as_vector(replace(items, is.na(flat), NA)) else as.numeric(flat)
}

as_data <- function(columns, vectorised) {
  if (is.null(columns)) return(NULL)
  if (!vectorised) return(list2DF(lapply(columns, as_column)))
  lapply(columns, function(rows) matrix(as_column(do.call(c, rows)), length(rows), byrow = TRUE))
}

from_model <- function(fit) {
  if (class(fit)[1] == "lm") {
    found <- from_lm(fit)
    found <- Filter(length, found[setdiff(names(found), c("fitted", "residuals"))])
    # A coefficient that lm dropped has no value.
    found$coef <- coef(fit)
    return(lapply(found, function(x) if (identical(names(x), names(coef(fit)))) as.list(x) else unname(x)))
  }
  se <- sqrt(diag(as.matrix(vcov(fit))))
  found <- list(coef = as.list(coef(fit)[names(se)]), se = as.list(se))
  known_dispersion <- inherits(fit, "glm") && grepl("^(binomial|poisson|Negative)", family(fit)$family)
  optional <- function(x) tryCatch(Filter(is.finite, as.numeric(x)), error = function(problem) NULL)
  Filter(length, c(found, list(
    df_resid = if (!known_dispersion) optional(df.residual(fit)), nobs = optional(nobs(fit)),
    deviance = optional(deviance(fit)), loglik = optional(logLik(fit))
  )))
}

is_model <- function(x) {
  is.object(x) && !is.data.frame(x) && is.matrix(tryCatch(as.matrix(vcov(x)), error = function(problem) NULL))
}

# R leaves a name on one number, as in coef(fit)[2] or quantile(x, 0.5). The names that the scenario
# reads tell whether it was meant.
has_parts <- function(x, path, request) {
  if (is.null(names(x)) || !all(nzchar(names(x)))) return(FALSE)
  if (is.list(x)) return(TRUE)
  if (request$vectorised) return(FALSE)
  reads <- as.character(request$reads)
  length(x) > 1 || if (nzchar(path)) any(startsWith(reads, paste0(path, "."))) || path %in% c("coef", "se") && !path %in% reads else !"value" %in% reads
}

named_json <- function(x, path, request) {
  if (has_parts(x, path, request)) {
    keys <- sub("^\\(Intercept\\)$", "Intercept", names(x))
    paths <- if (nzchar(path)) paste(path, keys, sep = ".") else keys
    parts <- vapply(seq_along(x), function(i) named_json(x[[i]], paths[i], request), "")
    return(paste0("{", paste(quoted(keys), parts, sep = ":", collapse = ","), "}"))
  }
  text <- if (is.numeric(x) || is.logical(x)) {
    x <- as.numeric(x)
    ifelse(is.finite(x), sprintf("%.17g", x), ifelse(is.na(x), "null", sprintf('"%s"', x)))
  } else {
    quoted(if (is.character(x) && length(x) == 1) x else paste("an R", class(x)[1]))
  }
  if (length(text) != 1) text <- paste0("[", paste(text, collapse = ","), "]")
  if (nzchar(path)) text else sprintf('{"value":%s}', text)
}

answer_estimator <- function(request) {
  extra <- lapply(request[["args"]], function(x) if (is.list(x)) unlist(x) else x)
  if ("test" %in% setdiff(names(formals(subject)), names(extra))) {
    extra["test"] <- list(as_data(request[["test"]], request$vectorised))
  }
  set.seed(request$seed)
  before <- globalenv()$.Random.seed
  result <- do.call(function(...) subject(...), c(list(as_data(request$data, request$vectorised)), extra))
  fitted <- is_model(result)
  if (fitted) result <- from_model(result)
  # Nested, since the estimator's own names may be "error" or "warnings".
  c(
    sprintf('".%s":%s', if (fitted) "model" else "named", named_json(result, "", request)),
    if (!identical(before, globalenv()$.Random.seed)) '".drew":true'
  )
}
