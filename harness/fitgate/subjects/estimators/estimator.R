# The part of bridge.R that serves an estimator. It is sourced inside the bridge's own scope.

# For `data` and any `test`: each column as a matrix, with a column for each replicate stored.
read_tables <- function(block) {
  input <- file(block$input, "rb", raw = TRUE)
  on.exit(close(input))
  tables <- list()
  for (array in block$arrays) {
    values <- read_array(input, array)
    if (anyNA(values)) values[is.na(values)] <- NA
    if (!is.null(array$levels)) {
      levels <- vapply(array$levels, function(level) if (is.null(level)) NA_character_ else level, "")
      values <- structure(levels[values], dim = dim(values))
    }
    tables[[array$table]] <- c(tables[[array$table]], structure(list(values), names = array$name))
  }
  tables
}

# Replicate i as a data frame, or all of them as matrices with a row for each.
as_data <- function(columns, i, request) {
  if (is.null(columns)) return(NULL)
  if (!request$vectorised) return(list2DF(lapply(columns, function(x) x[, min(i, ncol(x))])))
  lapply(columns, function(x) t(x)[rep_len(seq_len(ncol(x)), request$block$size), , drop = FALSE])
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
    as_numbers(x)
  } else {
    quoted(if (is.character(x) && length(x) == 1) x else paste("an R", class(x)[1]))
  }
  if (length(text) != 1) text <- paste0("[", paste(text, collapse = ","), "]")
  if (nzchar(path)) text else sprintf('{"value":%s}', text)
}

# One reply for each call, so that fitgate knows which replicate a crash or a hang is in.
serve_estimator <- function(request) {
  tables <- read_tables(request$block)
  for (i in seq_along(request$seeds)) {
    returned <- FALSE
    reply(answer(function() {
      members <- estimate(request, tables, i)
      returned <<- TRUE
      members
    }))
    if (!returned && !request$keep_going) break
  }
}

estimate <- function(request, tables, i) {
  extra <- lapply(request[["args"]], function(x) if (is.list(x)) unlist(x) else x)
  if ("test" %in% names(formals(subject)) && !"test" %in% names(extra)) {
    extra["test"] <- list(as_data(tables[["test"]], i, request))
  }
  set.seed(request$seeds[[i]])
  before <- globalenv()$.Random.seed
  result <- do.call(function(...) subject(...), c(list(as_data(tables[["data"]], i, request)), extra))
  fitted <- is_model(result)
  if (fitted) result <- from_model(result)
  # Nested, since the estimator's own names may be "error" or "warnings".
  c(
    sprintf('".%s":%s', if (fitted) "model" else "named", named_json(result, "", request)),
    if (!identical(before, globalenv()$.Random.seed)) '".drew":true'
  )
}
