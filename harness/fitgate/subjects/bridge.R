# Serves one R function over fitgate's JSON-lines protocol:
#   Rscript bridge.R FILE NAME RETURNS POSITIONAL KEYWORDS
# The last two list the call's arguments, with commas between them.

local({
  arguments <- commandArgs(trailingOnly = TRUE)
  returns <- arguments[3]
  positional <- strsplit(arguments[4], ",")[[1]]
  keywords <- strsplit(arguments[5], ",")[[1]]

  quoted <- function(text) encodeString(gsub("[[:cntrl:]]", " ", enc2utf8(text)), quote = '"')

  # Whatever the user's code prints goes to stderr, where it cannot pass for a reply.
  sink(stderr())
  reply <- function(json) {
    force(json)
    sink()
    cat(json, "\n", sep = "")
    flush(stdout())
    sink(stderr())
  }

  # Seventeen digits identify a double; jsonlite would write fifteen.
  as_json <- function(fields) {
    fields <- Filter(function(x) is.numeric(x) || is.logical(x), fields)
    arrays <- vapply(fields, function(x) {
      x <- as.numeric(x)
      text <- ifelse(is.finite(x), sprintf("%.17g", x), ifelse(is.na(x), "null", sprintf('"%s"', x)))
      if (length(x) == 1) text else paste0("[", paste(text, collapse = ","), "]")
    }, "")
    paste0("{", paste(sprintf("%s:%s", quoted(names(fields)), arrays), collapse = ","), "}")
  }

  # Converted one by one if NaN came as text, or unlist would round the rest to text too.
  as_vector <- function(items) {
    flat <- unlist(items)
    as.numeric(if (is.character(flat)) rapply(items, as.numeric) else flat)
  }
  as_matrix <- function(rows) matrix(as_vector(rows), nrow = length(rows), byrow = TRUE)

  from_lm <- function(fit) {
    about <- summary(fit)
    kept <- !is.na(coef(fit))
    column <- function(j) replace(coef(fit), kept, about$coefficients[, j])
    limits <- confint(fit)
    f <- about$fstatistic
    list(
      # lm marks a column that it dropped as NA; its fitted values are those of a zero.
      coef = replace(coef(fit), !kept, 0), se = column(2), t = column(3), p = column(4),
      ci_low = limits[, 1], ci_high = limits[, 2], r2 = about$r.squared,
      adj_r2 = about$adj.r.squared, sigma = about$sigma, sse = deviance(fit), f = f[1],
      f_p = if (!is.null(f)) pf(f[1], f[2], f[3], lower.tail = FALSE),
      nobs = nobs(fit), df_resid = fit$df.residual, fitted = fitted(fit), residuals = residuals(fit)
    )
  }

  as_fit <- function(result) {
    if (inherits(result, "lm")) return(from_lm(result))
    if (!is.list(result)) return(list(coef = result))
    if (is.null(result[["coef"]])) result[["coef"]] <- result[["coefficients"]]
    result[nzchar(names(result))]
  }

  as_line <- function(result) {
    if (inherits(result, "lm")) result <- rev(unname(coef(result)))
    if (all(c("slope", "intercept") %in% names(result))) return(as.list(result))
    if (length(result) != 2) return(list(value = unlist(result)))
    list(slope = result[[1]], intercept = result[[2]])
  }

  as_value <- function(result) {
    # A matrix is read row by row, as NumPy would read it.
    flat <- function(x) if (is.matrix(x)) t(x) else x
    if (is.list(result) && !is.null(names(result))) lapply(result, flat) else list(value = flat(result))
  }
  as_argument <- function(name, x) {
    if (name %in% c("X", "X_new")) as_matrix(x) else if (is.list(x)) as_vector(x) else x
  }
  answer <- function(f, request) {
    extra <- lapply(request[["args"]], function(x) if (is.list(x)) unlist(x) else x)
    named <- setdiff(intersect(intersect(keywords, names(formals(f))), names(request)), names(extra))
    given <- request[c(positional, named)]
    given <- Map(as_argument, names(given), given)
    names(given)[seq_along(positional)] <- ""
    result <- do.call(function(...) f(...), c(given, extra))
    switch(returns, fit = as_fit(result), line = as_line(result), as_value(result))
  }

  subject <- tryCatch({
    if (!requireNamespace("jsonlite", quietly = TRUE)) {
      stop('R subjects need jsonlite: install.packages("jsonlite")')
    }
    source(arguments[1], chdir = TRUE)
    get(arguments[2], envir = globalenv(), mode = "function")
  }, error = identity)

  input <- file("stdin", "r")
  while (length(line <- readLines(input, n = 1)) == 1) {
    if (inherits(subject, "error")) {
      reply(sprintf('{"fatal":%s}', quoted(conditionMessage(subject))))
      next
    }
    request <- jsonlite::parse_json(line)
    if (isTRUE(request[["hello"]])) {
      declared <- intersect(keywords, names(formals(subject)))
      reply(sprintf('{"abilities":[%s]}', paste(quoted(declared), collapse = ",")))
      next
    }
    reply(tryCatch(
      suppressWarnings(as_json(answer(subject, request))),
      error = function(problem) sprintf('{"error":%s}', quoted(conditionMessage(problem)))
    ))
  }
}, envir = new.env(parent = asNamespace("stats")))
