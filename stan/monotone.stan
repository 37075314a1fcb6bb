// Models in which more skills, or a later stage, never lower the chance of a right answer:
// DINA, DINO, the additive logit model, the LCDM and ordered latent classes.
functions {
  #include functions/features.stan
  #include functions/mixture.stan
  #include functions/beta_family.stan
  #include functions/dirichlet.stan
  #include functions/skills.stan
}
data {
  #include data/patterns.stan

  #include data/ladders.stan
  real<lower=0> n_people;

  // Class shares follow the skill model (n_skills > 0), scatter freely, or scatter around the skill model.
  int<lower=0, upper=1> scattered;
  vector<lower=0>[scattered * n_classes] concentration;
  #include data/skills.stan
  int<lower=0> n_profiles;
  matrix[n_profiles, n_skills] profiles;
  array[n_profiles] int<lower=1, upper=n_profiles> profile_by_class;
  array[n_skills > 0 ? n_classes + 1 : 0] int<lower=1> class_start;
}
transformed data {
  matrix[n_classes, n_levels] uses = levels_used(level, n_levels);
  vector[n_profiles] profile_ones = rep_vector(1, n_profiles);
  array[n_profiles] int n_held;
  for (p in 1 : n_profiles) {
    n_held[p] = 1 + to_int(sum(profiles[p]));
  }
}
parameters {
  #include parameters/ladders.stan
  #include parameters/skills.stan
  vector[scattered * n_classes] share_root;
}
transformed parameters {
  #include transformed_parameters/ladders.stan
  vector[n_classes] log_share;
  if (n_skills == 0) {
    log_share = dirichlet_weights_jacobian(share_root, rep_vector(0, n_classes), concentration, n_people);
  } else {
    vector[n_profiles] by_profile = exp(profiles * easiness)
                                    .* share_by_n_held(easiness, exp(sum(log_slope)), node, node_weight)[n_held];
    vector[n_classes] share = csr_matrix_times_vector(n_classes, n_profiles, profile_ones, profile_by_class,
                                                      class_start, by_profile);
    if (scattered) {
      vector[n_classes] tilt = share ./ concentration;
      share = tilt .* exp(dirichlet_weights_jacobian(share_root, log1p(n_people * tilt), concentration,
                                                     n_people));
    }
    log_share = log(share);
  }
  log_share -= log_sum_exp(log_share); // the gradient of log_softmax is quadratic in the classes
}
model {
  #include model/ladders.stan
  #include model/skills.stan
  target += mixture_log_likelihood(features, count, term, uses, log_odds, -log1p_exp(log_odds), log_share);
}
