vector[2 * guess_learns] guess_pool;
vector[2 * slip_learns] slip_pool;
vector<offset=logit_centre(guess_counts, guess_pooled, learned_shapes(guess_hyper, guess_pool)),
       multiplier=logit_spread(guess_counts, guess_pooled, learned_shapes(guess_hyper, guess_pool))
      >[n_items] guess_logit;
// Slip as a fraction of 1 - guess, which keeps guess below 1 - slip.
vector<offset=logit_centre(slip_counts_beyond_luck, slip_pooled, learned_shapes(slip_hyper, slip_pool)),
       multiplier=logit_spread(slip_counts, slip_pooled, learned_shapes(slip_hyper, slip_pool))
      >[n_items] slip_logit;
vector[n_inner] climb_logit;
