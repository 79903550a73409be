# Prints MCMCglmm's CPU seconds on the gryphons' birth weight, and then its draws of h2.
# Usage: Rscript gryphons.R FOLDER plain|expanded ITERATIONS SEED
suppressMessages(library(MCMCglmm))
args <- commandArgs(trailingOnly = TRUE)
pedigree <- read.csv(file.path(args[1], "gryphon-pedigree.csv"))
records <- read.csv(file.path(args[1], "gryphons.csv"))
records <- records[!is.na(records$birth_weight), ]
records$animal <- factor(records$id)
additive <- list(
  plain = list(V = 1, nu = 0.002),
  expanded = list(V = 1, nu = 1, alpha.mu = 0, alpha.V = 1000)
)[[args[2]]]
set.seed(as.integer(args[4]))
used <- system.time({
  inverse <- inverseA(pedigree)$Ainv
  fit <- MCMCglmm(birth_weight ~ 1, random = ~animal, ginverse = list(animal = inverse), data = records,
                  prior = list(G = list(G1 = additive), R = list(V = 1, nu = 0.002)),
                  nitt = as.integer(args[3]), burnin = 500, thin = 5, DIC = FALSE, verbose = FALSE)
})
cat(used[["user.self"]] + used[["sys.self"]], fit$VCV[, "animal"] / rowSums(fit$VCV), sep = "\n")
