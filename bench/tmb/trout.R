# Fits trout.cpp by TMB's Laplace approximation. Usage: trout.R LIBRARY DATA.json
# It prints, for each repeat, the CPU time, the mode and its covariance.
suppressMessages(library(TMB))
arguments <- commandArgs(trailingOnly = TRUE)
dyn.load(dynlib(arguments[1]))
data <- jsonlite::fromJSON(arguments[2])

fit <- function(...) {
  seconds <- system.time({
    start <- list(u = rep(0, 10), state = data$rows[, 1:2])
    model <- MakeADFun(data, start, random = "state", DLL = basename(arguments[1]), silent = TRUE)
    best <- nlminb(model$par, model$fn, model$gr)
    covariance <- solve(optimHess(best$par, model$fn, model$gr))
  })
  stopifnot(best$convergence == 0)
  list(wall = seconds[["elapsed"]], cpu = sum(seconds[1:2]), mode = unname(best$par), covariance = unname(covariance))
}

invisible(fit()) # R loads and compiles its own functions on first use.
cat(jsonlite::toJSON(lapply(1:5, fit), auto_unbox = TRUE, digits = NA))
