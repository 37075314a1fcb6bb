// Defines the log_odds of each level, and adds the items' priors.
vector[n_levels + n_mains + n_interactions] linked
    = csr_matrix_times_vector(n_levels + n_mains + n_interactions, rows(rung), link_weight, link_rung,
                              link_start, rung);
vector[n_levels] log_odds = head(linked, n_levels);

if (n_mains > 0) {
  guess_logit ~ normal(effect_prior[1, 1], effect_prior[1, 2]);
  segment(linked, n_levels + 1, n_mains) ~ lognormal(effect_prior[2, 1], effect_prior[2, 2]);
  tail(linked, n_interactions) ~ normal(effect_prior[3, 1], effect_prior[3, 2]);
} else {
  guess_pool ~ std_normal();
  slip_pool ~ std_normal();
  guess_logit ~ logit_beta(guess_base, guess_pooled, learned_shapes(guess_hyper, guess_pool));
  -rung[n_items + 1 : 2 * n_items] ~ logit_beta(slip_base, slip_pooled,
                                                learned_shapes(slip_hyper, slip_pool));
}
if (n_inner > 0) {
  target += sum(climb_logit) - dot_product(1 + rungs_left, log1p_exp(climb_logit));
}
