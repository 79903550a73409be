// Each residual is a weighted sum of features of the data and of the load z.
// Only the products with z need a pass over the rows.
data {
  int N;
  vector[N] y;            // ln density
  matrix[N, 2] traits;
  matrix[8, N] features;  // three changes, 1, the traits and half their squares
  vector[2] sigma;
  vector[9] low, high;
}
transformed data {
  matrix[8, 8] products = tcrossprod(features);
}
parameters {
  vector<lower=low, upper=high>[9] x;  // ln b0, ln c0, w, kappa, three sds
}
model {
  vector[2] d = inv_square(x[3:4]);
  vector[N] z = exp(y - traits * x[5:6]);
  matrix[3, 8] weights = [[1, 0, 0, -x[1], 0, 0, d[1], d[2]],
                          [0, 1, 0, 0, sigma[1] * d[1], 0, 0, 0],
                          [0, 0, 1, 0, 0, sigma[2] * d[2], 0, 0]];
  vector[3] load = exp(x[2]) * append_row(1, -sigma .* x[5:6]);
  vector[3] squares = rows_dot_product(weights * products, weights)
                      + load .* (2 * (weights * (features * z)) + load * dot_self(z));
  target += -0.5 * dot_product(squares, inv_square(x[7:9])) - N * sum(log(x[7:9]));
}
