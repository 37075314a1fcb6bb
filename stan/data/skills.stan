// Skills that are independent, outright or given one ability.
int<lower=0> n_skills;
int<lower=0> n_nodes;
row_vector[n_nodes] node;
vector<lower=0>[n_nodes] node_weight;
vector<lower=0>[2] rate_shapes;   // independent skills: Beta prior on each skill's rate
vector<lower=0>[2] easiness_sd;   // one ability: sd of the common level and of each skill around it
vector[2] slope_prior;            // one ability: lognormal
