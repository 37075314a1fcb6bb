// The arguments of mixture_log_likelihood.
int<lower=1> n_items;
int<lower=1> n_classes;
int<lower=1> n_levels;
int<lower=1> n_patterns;
int<lower=1> n_features;
matrix[n_patterns, n_features] features;
vector<lower=0>[n_patterns] count;
array[n_features * n_classes] int<lower=1> term;
array[n_classes, n_items] int<lower=0, upper=n_levels> level; // zero where the class leaves the item out
