// A level is one answer distribution of one item; each class meets each item at one level.
// A pattern's log probability in a class is linear in its features, so all of them come from one product.

/**
 * Features by classes: the weights of that product.
 *
 * @param term for each feature and class, column by column, its place in the vector of terms below
 * @param uses classes by levels: one where the class meets the level
 * @param log_odds each level's other categories against its first
 * @param log_first each level's log probability of its first category
 * @param log_share log share of each class
 */
matrix feature_weights(data array[] int term, data matrix uses, vector log_odds, vector log_first,
                       vector log_share) {
  vector[rows(log_odds) + rows(log_first) + rows(uses) + 1] terms
      = append_row(append_row(log_odds, -log_first), append_row(uses * log_first + log_share, 0));
  return to_matrix(terms[term], size(term) %/% rows(uses), rows(uses));
}

/** Classes by levels: one where the class meets some item at that level. */
matrix levels_used(array[,] int level, int n_levels) {
  matrix[size(level), n_levels] uses = rep_matrix(0, size(level), n_levels);
  for (c in 1 : size(level)) {
    for (l in level[c]) {
      if (l > 0) {
        uses[c, l] = 1;
      }
    }
  }
  return uses;
}
