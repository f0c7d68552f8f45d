"""The default learner: Bayesian optimisation of a team's weights and bounded numbers, from the results of fights."""
