# The matching task's two mixed models in lme4, with Wald's test of each term.
# In this folder: Rscript matching.R matching-trials.csv matching-expected.csv
suppressMessages(library(lme4))
files <- commandArgs(TRUE)
d <- read.csv(files[1], colClasses = c(duration_s = "character"))
time <- match(d$duration_s, c("1", "2", "unlimited"))
d$o <- 1 - 2 * d$occluded
d$t1 <- c(1, -1, 0)[time] * sqrt(3 / 2)
d$t2 <- c(1, 1, -2)[time] / sqrt(2)
d$k <- ifelse(d$distractor == "same", -1, 1)
model <- "~ o * (t1 + t2) * k + (1 + k || participant) + (1 + o * (t1 + t2) || stimulus)"
tight <- list(maxfun = 1e5, rhoend = 1e-8)
fits <- list(
  correct = glmer(as.formula(paste("correct", model)), d, binomial,
                  glmerControl("bobyqa", optCtrl = tight, tolPwrss = 1e-12)),
  log_rt = lmer(as.formula(paste("log(rt_s)", model)), subset(d, rt_s >= 0.2 & rt_s <= 60),
                REML = FALSE, lmerControl("bobyqa", optCtrl = tight))
)
names <- c(o = "occluded", t = "duration_s", k = "distractor")
rows <- lapply(names(fits), function(column) {
  b <- fixef(fits[[column]])[-1]
  v <- as.matrix(vcov(fits[[column]]))[-1, -1]
  term <- sapply(strsplit(gsub("[12]", "", names(b)), ":"), function(x) paste(names[x], collapse = " * "))
  chi2 <- sapply(unique(term), function(x) b[term == x] %*% solve(v[term == x, term == x], b[term == x]))
  sds <- as.data.frame(VarCorr(fits[[column]]))
  sds <- sds[sds$grp != "Residual", ]
  data.frame(column, term = c(names(chi2), paste(sub("[.].*", "", sds$grp), sds$var1)), value = c(chi2, sds$sdcor))
})
write.csv(do.call(rbind, rows), files[2], row.names = FALSE)
