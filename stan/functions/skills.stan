/**
 * For each number of skills held, from zero: a profile's share, divided by exp(the sum of its easinesses).
 *
 * The log-odds of having skill k at ability t are easiness[k] + slope * t.
 * A single node at zero makes the skills independent.
 *
 * @param node the abilities that are summed over
 * @param node_weight their probabilities
 */
vector share_by_n_held(vector easiness, real slope, data row_vector node, data vector node_weight) {
  int n_skills = rows(easiness);
  vector[cols(node)] log_none;
  for (q in 1 : cols(node)) {
    log_none[q] = -sum(log1p_exp(easiness + slope * node[q]));
  }
  return exp(slope * (linspaced_vector(n_skills + 1, 0, n_skills) * node)) * (node_weight .* exp(log_none));
}
