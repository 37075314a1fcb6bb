if (n_nodes > 1) {
  // Normal around a common level, which is integrated out.
  real common = easiness_sd[1] ^ 2 / (easiness_sd[2] ^ 2 + n_skills * easiness_sd[1] ^ 2);
  target += -0.5 * (dot_self(easiness) - common * square(sum(easiness))) / easiness_sd[2] ^ 2;
  log_slope ~ normal(slope_prior[1], slope_prior[2]);
} else if (n_skills > 0) {
  target += rate_shapes[1] * sum(easiness) - sum(rate_shapes) * sum(log1p_exp(easiness));
}
