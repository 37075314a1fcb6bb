// Latent class analysis: everyone is in one class, and each class has its own answer probabilities.
functions {
  #include functions/features.stan
  #include functions/mixture.stan
  #include functions/dirichlet.stan
  #include functions/anchored.stan
}
data {
  #include data/patterns.stan
  #include data/anchors.stan

  // A cell is a level's category other than the first. Cells are sorted by level.
  int<lower=n_levels> n_cells;
  array[n_levels + 1] int<lower=1> level_start;
  real<lower=0> answer_concentration; // Dirichlet prior on each level's categories, unless anchored

  vector<lower=0>[n_classes] concentration;
  real<lower=0> n_people;
}
transformed data {
  matrix[n_classes, n_levels] uses = levels_used(level, n_levels);
  array[n_cells] int cells = linspaced_int_array(n_cells, 1, n_cells);
  vector[n_cells] cell_ones = rep_vector(1, n_cells);
  vector[n_levels] n_categories = 1 + to_vector(level_start[2 : ]) - to_vector(level_start[ : n_levels]);
}
parameters {
  vector[n_cells] free_logit;
  vector[n_classes] share_root;
}
transformed parameters {
  vector[anchored * n_levels] log_positive;
  if (anchored) {
    log_positive = anchored_log_probs_jacobian(free_logit, own, other, anchor, own_shapes, other_shapes);
  }
  vector[n_classes] log_share = log_softmax(dirichlet_weights_jacobian(share_root, rep_vector(0, n_classes),
                                                                     concentration, n_people));
}
model {
  vector[n_levels] log_first;
  vector[n_cells] log_odds;
  if (anchored) {
    log_first = log1m_exp(log_positive);
    log_odds = log_positive - log_first;
  } else {
    log_odds = free_logit;
    log_first = -log1p(csr_matrix_times_vector(n_levels, n_cells, cell_ones, cells, level_start,
                                               exp(log_odds)));
    // Dirichlet priors, with the Jacobian of the log-odds.
    target += answer_concentration * (sum(log_odds) + dot_product(n_categories, log_first));
  }
  target += mixture_log_likelihood(features, count, term, uses, log_odds, log_first, log_share);
}
