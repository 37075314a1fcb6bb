// Each item has a ladder of log-odds. Its bottom rung is the guess, its top rung one minus the slip, and
// any inner rungs lie between. The log-odds at every level of the item are linear in its rungs.

// Rungs are numbered: all bottoms, all tops, then the inner ones.
int<lower=0> n_inner;
int<lower=1> most_below;
array[n_inner] int<lower=1, upper=n_items> inner_item;
array[n_inner, most_below] int<lower=1> below; // earlier rungs that an inner rung must exceed
vector<lower=1>[n_inner] rungs_left;           // it climbs a Beta(1, rungs_left) part of the way to the top

// A sparse matrix from rungs to the levels' log-odds, followed by any effects that have priors.
int<lower=0> n_mains;
int<lower=0> n_interactions;
int<lower=1> n_links;
vector[n_links] link_weight;
array[n_links] int<lower=1> link_rung;
array[n_levels + n_mains + n_interactions + 1] int<lower=1> link_start;

// Item priors: on effects if n_mains > 0, otherwise on guesses, slips and climbs.
int<lower=0, upper=1> guess_learns;
int<lower=0, upper=1> slip_learns;
matrix<lower=0>[n_items, 2] guess_base;
matrix<lower=0>[n_items, 2] slip_base;
vector<lower=0, upper=1>[n_items] guess_pooled;
vector<lower=0, upper=1>[n_items] slip_pooled;
vector[4 * guess_learns] guess_hyper;
vector[4 * slip_learns] slip_hyper;
array[3] vector[2] effect_prior; // location and scale for intercepts, log main effects and interactions

// Base shapes plus expected counts from EM. They set the sampler's units and leave the posterior unchanged.
matrix<lower=0>[n_items, 2] guess_counts;
matrix<lower=0>[n_items, 2] slip_counts;
matrix<lower=0>[n_items, 2] slip_counts_beyond_luck;
