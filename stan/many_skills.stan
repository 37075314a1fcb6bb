// The posterior of monotone.stan for skills that are independent, outright or given one ability, when there
// are too many profiles to list. The likelihood is summed one skill at a time along a trellis, which
// cdm_core/models/trellis.py describes. Its edges take the place of the classes.
functions {
  #include functions/features.stan
  #include functions/beta_family.stan
  #include functions/skills.stan
}
data {
  #include data/patterns.stan
  #include data/ladders.stan
  #include data/skills.stan

  // States come in layers: the endings, then those before the last skill, and so back to the single start.
  int<lower=2> n_states;
  array[n_skills + 1] int<lower=1, upper=n_states> layer_end;
  array[2, n_states] int<lower=1, upper=n_classes> edge; // without the layer's skill, and with it
  array[2, n_states] int<lower=1, upper=n_states> next;
  matrix<lower=0, upper=1>[n_classes, n_skills] edge_holds;
}
transformed data {
  matrix[n_classes, n_levels] uses = levels_used(level, n_levels);
}
parameters {
  #include parameters/ladders.stan
  #include parameters/skills.stan
}
transformed parameters {
  #include transformed_parameters/ladders.stan
}
model {
  #include model/ladders.stan
  #include model/skills.stan

  // As in mixture.stan, starting from zeros gives the matrices the layout that stanc vectorises.
  real zero = 0 * log_odds[1];
  matrix[n_features, n_classes] gathered
      = feature_weights(term, uses, log_odds, -log1p_exp(log_odds), edge_holds * easiness);
  matrix[n_features, n_classes] weights = rep_matrix(zero, n_features, n_classes);
  weights += gathered;
  matrix[n_patterns, n_classes] chance = exp(features * weights);

  // The chance of each pattern's remaining answers, summed over all ways on from each state.
  matrix[n_patterns, n_states] onward = rep_matrix(zero, n_patterns, n_states);
  vector[n_skills + 1] ending = share_by_n_held(easiness, exp(sum(log_slope)), node, node_weight);
  for (e in 1 : layer_end[1]) {
    onward[ : , e] = rep_vector(ending[e], n_patterns);
  }
  for (k in 1 : n_skills) {
    int first = layer_end[k] + 1;
    int last = layer_end[k + 1];
    matrix[n_patterns, last - first + 1] layer
        = chance[ : , edge[1, first : last]] .* onward[ : , next[1, first : last]]
          + chance[ : , edge[2, first : last]] .* onward[ : , next[2, first : last]];
    onward[ : , first : last] = layer;
  }
  target += dot_product(count, log(onward[ : , n_states]));
}
