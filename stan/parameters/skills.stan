vector[n_skills] easiness;
vector[n_nodes > 1] log_slope;
