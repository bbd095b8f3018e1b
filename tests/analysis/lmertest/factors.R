# Fits each design in factors-trials.csv as a user of lmerTest would, to the single trials, and stores
# the factor's test for test_factors.py. Run in this folder: Rscript factors.R
suppressMessages(library(lmerTest))
trials <- read.csv("factors-trials.csv", colClasses = c(participant = "factor", item = "factor"))
random <- c(
  within = "(1|item) + (1|item:style) + (1|participant) + (1|participant:style) + (1|participant:item)",
  between = "(1|item) + (1|item:style) + (1|participant)",
  nested = "(1|item) + (1|participant) + (1|participant:style)"
)
control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
rows <- lapply(split(trials, trials$case), function(d) {
  design <- sub("-.*", "", d$case[1])
  fit <- lmer(as.formula(paste("error ~ style +", random[design])), d, control = control)
  test <- anova(fit)
  last <- tail(coef(summary(fit)), 1)
  data.frame(case = d$case[1], F = test$`F value`, df = test$DenDF, estimate = last[1], se = last[2])
})
write.csv(do.call(rbind, rows), "factors-expected.csv", row.names = FALSE)
