# Serves one R function over fitgate's JSON-lines protocol:
#   Rscript bridge.R FILE NAME RETURNS POSITIONAL KEYWORDS ESTIMATOR
# POSITIONAL and KEYWORDS list the call's arguments, with commas between them. ESTIMATOR is the
# path of estimator.R.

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
    # The mark sets a reply apart from what .Rprofile or compiled code has printed.
    cat("\nfitgate-reply:", json, "\n", sep = "")
    flush(stdout())
    sink(stderr())
  }

  quoted_list <- function(texts) paste0("[", paste(quoted(texts), collapse = ","), "]")
  numbers_in <- function(fields) Filter(function(x) is.numeric(x) || is.logical(x), fields)

  # Seventeen digits identify a double; jsonlite would write fifteen.
  as_numbers <- function(x) {
    x <- as.numeric(x)
    ifelse(is.finite(x), sprintf("%.17g", x), ifelse(is.na(x), "null", sprintf('"%s"', x)))
  }
  as_members <- function(fields) {
    fields <- numbers_in(fields)
    arrays <- vapply(fields, function(x) {
      text <- as_numbers(x)
      if (length(x) == 1) text else paste0("[", paste(text, collapse = ","), "]")
    }, "")
    sprintf("%s:%s", quoted(names(fields)), arrays)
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

  from_glm <- function(fit) {
    kept <- !is.na(coef(fit))
    table <- summary(fit)$coefficients
    column <- function(j) replace(coef(fit), kept, table[, j])
    limits <- confint.default(fit)
    # R reads a binomial's weights as numbers of trials, and rounds them for the likelihood.
    rounds <- fit$family$family == "binomial" && any(fit$prior.weights %% 1 != 0)
    list(
      coef = replace(coef(fit), !kept, 0), se = column(2), t = column(3), p = column(4),
      ci_low = limits[, 1], ci_high = limits[, 2], deviance = deviance(fit),
      loglik = if (rounds) -deviance(fit) / 2 else as.numeric(logLik(fit))
    )
  }

  as_fit <- function(result) {
    if (inherits(result, "glm") && result$family$family != "gaussian") {
      return(suppressWarnings(from_glm(result)))
    }
    if (inherits(result, "lm")) return(suppressWarnings(from_lm(result)))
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
  as_fields <- switch(returns, fit = as_fit, line = as_line, as_value)

  as_argument <- function(x) {
    if (!is.list(x)) x else if (length(x) && is.list(x[[1]])) as_matrix(x) else as_vector(x)
  }

  # A function of i that calls the subject. `picks` says how to take replicate i of a value.
  caller <- function(request, values, picks = list()) {
    extra <- lapply(request[["args"]], function(x) if (is.list(x)) unlist(x) else x)
    named <- intersect(intersect(keywords, names(formals(subject))), names(values))
    used <- c(positional, setdiff(named, names(extra)))
    given <- lapply(used, function(name) if (name %in% names(picks)) picks[[name]] else as.name(name))
    names(given) <- ifelse(used %in% positional, "", used)
    call <- as.call(c(quote(subject), given, extra))
    as.function(c(alist(i = ), call), envir = list2env(values))
  }
  values_in <- function(request) {
    lapply(request[intersect(c(positional, keywords), names(request))], as_argument)
  }

  # A result for windows keeps its shape: a matrix becomes a list of rows.
  as_nested <- function(x) {
    if (is.matrix(x)) x <- lapply(seq_len(nrow(x)), function(i) x[i, ])
    if (!is.list(x)) return(sprintf("[%s]", paste(as_numbers(x), collapse = ",")))
    items <- vapply(x, as_nested, "")
    if (is.null(names(x))) return(sprintf("[%s]", paste(items, collapse = ",")))
    sprintf("{%s}", paste(sprintf("%s:%s", quoted(names(x)), items), collapse = ","))
  }
  by_window <- function(result) {
    if (is.data.frame(result) && returns == "fit") result <- as.matrix(result)
    if (is.matrix(result) && returns == "line") result <- as.list(as.data.frame(result))
    if (returns == "line" && is.list(result) && !any(c("slope", "slopes") %in% names(result))) {
      result <- unname(result)
    }
    sprintf('"value":%s', as_nested(result))
  }

  answer_one <- function(request) {
    result <- caller(request, values_in(request))()
    if (is.null(request[["window"]])) as_members(as_fields(result)) else by_window(result)
  }

  # With a column for each replicate stored.
  read_array <- function(input, array) {
    size <- prod(unlist(array$shape))
    `dim<-`(readBin(input, "double", size * array$count, endian = "little"), c(size, array$count))
  }

  block_caller <- function(request) {
    input <- file(request$block$input, "rb", raw = TRUE)
    on.exit(close(input))
    values <- values_in(request)
    picks <- list()
    for (array in request$block$arrays) {
      shape <- unlist(array$shape)
      values[[array$name]] <- read_array(input, array)
      pick <- bquote(.(as.name(array$name))[, .(if (array$count > 1) quote(i) else 1L)])
      picks[[array$name]] <- if (length(shape) > 1) bquote(`dim<-`(.(pick), .(shape))) else pick
    }
    caller(request, values, picks)
  }

  as_record <- function(fields, wanted) {
    chosen <- fields[wanted]
    record <- c(lengths(chosen, FALSE), unlist(chosen, FALSE, FALSE))
    if (is.double(record)) return(record)
    chosen <- numbers_in(fields)[wanted]
    as.double(c(lengths(chosen), unlist(chosen)))
  }

  answer_block <- function(request) {
    call <- block_caller(request)
    wanted <- unlist(request$block$names)
    output <- file(request$block$output, "wb", raw = TRUE)
    on.exit(close(output))
    set.seed(request$block$seed)
    # Most subjects return a bare vector, whose record needs no list to be built.
    is_bare <- wanted == switch(returns, fit = "coef", value = "value", "")
    bare_will_do <- any(is_bare)
    for (i in seq_len(request$block$size)) {
      result <- call(i)
      if (i > 1L && bare_will_do && is.double(result) && is.null(dim(result))) {
        record <- c(is_bare * length(result), result, use.names = FALSE)
      } else {
        fields <- as_fields(result)
        if (i == 1L) returned <- names(numbers_in(fields))
        record <- as_record(fields, wanted)
      }
      # Flushed each time, so that fitgate knows which replicate a crash or a hang is in.
      writeBin(record, output, endian = "little")
      flush.connection(output)
    }
    sprintf('"names":%s', quoted_list(as.character(returned)))
  }

  # The reply, from a function that returns its members or raises an error.
  answer <- function(work) {
    said <- character()
    note <- function(warning) {
      if (length(said) < 5) said <<- union(said, conditionMessage(warning))
      tryInvokeRestart("muffleWarning")
    }
    # An error from stop() is a refusal. Any other, such as an index out of bounds, is a crash.
    stopped <- FALSE
    look_for_stop <- function(problem) {
      is_stop <- function(frame) identical(sys.function(frame), stop)
      stopped <<- any(vapply(seq_len(sys.nframe()), is_stop, logical(1)))
    }
    members <- tryCatch(
      withCallingHandlers(work(), warning = note, error = look_for_stop),
      error = function(problem) {
        sprintf('"error":%s,"crashed":%s', quoted(conditionMessage(problem)), tolower(!stopped))
      }
    )
    if (length(said)) members <- c(members, sprintf('"warnings":%s', quoted_list(said)))
    paste0("{", paste(members, collapse = ","), "}")
  }

  serve <- function(request) {
    work <- if (is.null(request[["block"]])) answer_one else answer_block
    reply(answer(function() work(request)))
  }
  if (returns == "named") {
    source(arguments[6], local = TRUE)
    serve <- serve_estimator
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
      reply(sprintf('{"abilities":%s}', quoted_list(c(declared, "blocks"))))
      next
    }
    serve(request)
  }
}, envir = new.env(parent = asNamespace("stats")))
