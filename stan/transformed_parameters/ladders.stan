vector[2 * n_items + n_inner] rung;
{
  vector[n_items] log_fraction = log_inv_logit(slip_logit);
  vector[n_items] log_slip = log1m_inv_logit(guess_logit) + log_fraction;
  vector[n_items] log_no_slip = log1m_exp(log_slip);
  rung[1 : 2 * n_items] = append_row(guess_logit, log_no_slip - log_slip);
  jacobian += sum(log_fraction) - sum(slip_logit) - sum(log_no_slip);
}
for (j in 1 : n_inner) {
  real highest_below = max(rung[below[j]]);
  real room = rung[n_items + inner_item[j]] - highest_below;
  rung[2 * n_items + j] = highest_below + room * inv_logit(climb_logit[j]);
  if (n_mains > 0) {
    jacobian += log(room);
  }
}
