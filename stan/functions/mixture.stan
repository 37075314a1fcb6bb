/**
 * Log-likelihood of distinct answer patterns under a finite mixture.
 *
 * @param features patterns by features: answers other than the first category, missing answers, then a one
 * @param count how many people gave each pattern
 * The other arguments are those of feature_weights.
 */
real mixture_log_likelihood(data matrix features, data vector count, data array[] int term,
                            data matrix uses, vector log_odds, vector log_first, vector log_share) {
  int n_features = cols(features);
  int n_classes = rows(log_share);
  matrix[n_features, n_classes] gathered = feature_weights(term, uses, log_odds, log_first, log_share);
  // Starting from zeros moves the weights, and every large matrix made from them, into the memory layout in
  // which stanc vectorises exp and products. Reading one element of them, or calling min, would undo that.
  matrix[n_features, n_classes] weights = rep_matrix(0 * log_share[1], n_features, n_classes);
  weights += gathered;
  matrix[rows(features), n_classes] joint = features * weights;
  vector[rows(features)] log_marginal = log(exp(joint) * rep_vector(1, n_classes) + 1e-300);
  real total = dot_product(count, log_marginal);

  // On very long tests a pattern's probability falls below exp(-650), close to underflow.
  if (sum(exp(-650 - log_marginal)) > 1) {
    matrix[rows(features), n_classes] log_joint = features * gathered;
    total = 0;
    for (p in 1 : rows(features)) {
      total += count[p] * log_sum_exp(log_joint[p]);
    }
  }
  return total;
}
